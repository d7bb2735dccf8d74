#pragma once

#include <string>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/core/scores.hpp"
#include "vnet/data/features/histogram.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/engine/compute/device.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

// Holding a file against a model's profile of its training rows.

struct ColumnDrift {
  std::string name;
  ColumnKind kind;
  Histogram expected, found;
  double psi;
  double unseen =
      0;  ///< The share of rows with a new category, or a number outside the training range.
  bool is_gated = true;
};

struct Drift {
  std::size_t rows = 0;
  std::vector<ColumnDrift> columns{};      ///< The worst first, and those outside the gate last.
  std::vector<ColumnDrift> predictions{};  ///< Likewise.

  /// `psi` and `prediction_psi`.
  [[nodiscard]] Scores scores() const;
};

struct DriftJob {
  Source source;
  DataSpec data;
  std::vector<std::string> ignore;  ///< Names or patterns.
};

/// Streams the file, in constant memory.
[[nodiscard]] Drift measure_drift(const ModelData& model, const DriftJob& job, const Device& device,
                                  Notes& notes);

}  // namespace vnet
