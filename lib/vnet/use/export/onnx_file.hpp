#pragma once

#include <string>

#include "vnet/use/export/graph.hpp"

namespace vnet::onnx_graph {

/// The graph as a ModelProto. Refuses one that is too large for the format.
[[nodiscard]] std::string file_bytes(const Graph& graph);

}  // namespace vnet::onnx_graph
