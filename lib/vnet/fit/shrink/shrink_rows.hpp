#pragma once

#include "vnet/core/notes.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/fit/shrink/made_up_rows.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/use/evaluate/held_out.hpp"

namespace vnet {

/// A file's rows, parted for shrinking a model.
struct ShrinkRows {
  ValueRows learning;
  Rows held_out;  ///< With targets, and new to the model. There may be none.
};

/// It reads the source twice.
[[nodiscard]] ShrinkRows read_for_shrinking(const Source& source, const DataSpec& reading,
                                            const ModelData& model, std::size_t threads,
                                            Notes& notes);

/// The same `held_out` for a teacher and its student, each in its own encoding.
[[nodiscard]] Rows held_out_from_shrinking(const HeldOut& file, const ModelData& model,
                                           std::size_t threads);

/// Holds nothing out.
[[nodiscard]] ValueRows read_all_for_shrinking(const Source& source, const ModelData& model,
                                               std::size_t threads, Notes& notes);

}  // namespace vnet
