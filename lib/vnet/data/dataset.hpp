#pragma once

#include <memory>

#include "vnet/core/array.hpp"
#include "vnet/data/table.hpp"

namespace vnet {

/// Targets in the file's own terms, (rows, target columns): a class index, or the values. A row
/// that lacks a target holds NaN.
using Truth = xt::xtensor<double, 2>;

/// Rows as a network takes them.
struct Dataset {
  Array inputs;                    ///< Empty if there are pixels.
  std::shared_ptr<Pixels> pixels;  ///< Inputs of `pixel / divisor`.
  float divisor = 1;
  Array targets;  ///< What the loss compares with.
  Truth truth;
  Array weights;  ///< (rows, 1), or empty if all rows count alike.

  [[nodiscard]] std::size_t rows() const { return pixels ? pixels->shape(0) : inputs.shape(0); }
  [[nodiscard]] std::size_t width() const { return pixels ? pixels->shape(1) : inputs.shape(1); }
};

/// Some rows of a data set. Training, validation and test rows may share one.
struct Samples {
  std::shared_ptr<const Dataset> data;
  RowList rows;

  explicit operator bool() const { return !rows.empty(); }
};

}  // namespace vnet
