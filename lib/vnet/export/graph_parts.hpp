#pragma once

#include <string>

#include "vnet/export/graph.hpp"
#include "vnet/export/stages.hpp"

// The two halves of a model's graph. Each returns the name of the matrix that it gives.
namespace vnet::onnx_graph {

/// Declares the raw columns as inputs, and encodes them as the network takes them.
[[nodiscard]] std::string add_features(Graph& graph, const ModelData& model);

[[nodiscard]] std::string add_stages(Graph& graph, const Stages& stages, std::string input);

}  // namespace vnet::onnx_graph
