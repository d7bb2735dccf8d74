#pragma once

#include "vnet/core/notes.hpp"
#include "vnet/data/dataset/overlap_check.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/use/evaluate/segments.hpp"

namespace vnet {

// Finding the rows on which a saved model is scored.

struct HeldOut {
  enum class Kind : std::uint8_t {
    given,       ///< Any file, of which all rows are scored.
    test_file,   ///< Of a config.
    test_share,  ///< Only those rows of the training file that the model held out for testing.
  };
  Source source;
  DataSpec reading;  ///< Its dialect, and any cell rules that replace a model's own.
  Kind kind = Kind::given;
  bool scores_intervals = false;

  [[nodiscard]] bool is_test_share() const { return kind == Kind::test_share; }
};

/// Ready to learn which of the file's rows are new to the model.
[[nodiscard]] OverlapCheck overlap_check_for(const HeldOut& rows, const ModelData& model);

/// Test rows come without those that the model has evidently been fitted on. `segments` gets the
/// cells of its columns, for every row of the file.
[[nodiscard]] CheckedRows read_held_out(const HeldOut& rows, const ModelData& model,
                                        std::size_t threads, Notes& notes,
                                        Segments* segments = nullptr);

/// A model's own data settings, with the dialect and the overrides of `reading`.
[[nodiscard]] DataSpec data_spec_for(const ModelData& model, const DataSpec& reading);

}  // namespace vnet
