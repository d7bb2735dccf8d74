#pragma once

#include <string>

#include "vnet/use/export/graph.hpp"
#include "vnet/use/export/stages.hpp"

// The parts of a model's graph. What they return is the name of the matrix that they give.
namespace vnet::onnx_graph {

/// Declares the raw columns as inputs, and encodes them as the network takes them.
[[nodiscard]] std::string add_features(Graph& graph, const ModelData& model);

[[nodiscard]] std::string add_stages(Graph& graph, const Stages& stages, const std::string& input);

/// Declares a regression's outputs, and gives its predictions in float64.
std::string add_values(Graph& graph, const Targets& targets, const std::string& outputs);

/// Declares the outputs `lower` and `upper`. `inputs` and `values` are what the other parts gave.
void add_bounds(Graph& graph, const ModelData& model, double level, const std::string& inputs,
                const std::string& values);

}  // namespace vnet::onnx_graph
