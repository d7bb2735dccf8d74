#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "vnet/engine/nn/members.hpp"
#include "vnet/engine/nn/sequential.hpp"

namespace vnet {

/// A layer as listings show it. One that holds layers is followed by them.
struct LayerRow {
  std::string index;  ///< `2`, or `2.0` for the first layer inside it.
  std::string type;
  std::size_t inputs, outputs, parameters;
  bool frozen;

  bool operator==(const LayerRow&) const = default;
};

[[nodiscard]] std::vector<LayerRow> layer_rows(const Sequential& network,
                                               const std::string& prefix = "");

/// The widths of the network's inputs and of its weighted layers, such as `8-64-64-1`.
[[nodiscard]] std::string widths_text(const Sequential& network);
/// Whether the first member's layers stand for all.
[[nodiscard]] bool are_alike(const Members& members);

}  // namespace vnet
