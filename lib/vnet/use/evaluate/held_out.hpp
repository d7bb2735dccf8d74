#pragma once

#include "vnet/core/notes.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/use/evaluate/segments.hpp"

namespace vnet {

// Finding the rows on which a saved model is scored.

struct HeldOut {
  Source source;
  DataSpec reading;  ///< Its dialect, and any cell rules that replace a model's own.
  bool is_test_share =
      false;  ///< Only those rows of the source that the model held out for testing.
};

/// `segments` gets the cells of its columns, for every row of the file.
[[nodiscard]] Rows read_held_out(const HeldOut& rows, const ModelData& model, std::size_t threads,
                                 Notes& notes, Segments* segments = nullptr);

/// A model's own data settings, with the dialect and the overrides of `reading`.
[[nodiscard]] DataSpec data_spec_for(const ModelData& model, const DataSpec& reading);

}  // namespace vnet
