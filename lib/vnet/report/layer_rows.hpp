#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "vnet/nn/sequential.hpp"

namespace vnet {

/// A layer as listings show it. One that holds layers is followed by them.
struct LayerRow {
  std::string index;  ///< `2`, or `2.0` for the first layer inside it.
  std::string type;
  std::size_t inputs, outputs, parameters;
  bool frozen;
};

[[nodiscard]] std::vector<LayerRow> layer_rows(const Sequential& network,
                                               const std::string& prefix = "");

}  // namespace vnet
