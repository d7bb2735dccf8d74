#pragma once

#include "vnet/use/export/graph.hpp"
#include "vnet/use/export/stages.hpp"

// The parts of a model's graph.
namespace vnet::onnx_graph {

/// Declares the raw columns as inputs, and encodes them as the network takes them.
[[nodiscard]] Value add_features(Graph& graph, const ModelData& model);

[[nodiscard]] Value through_stages(const Stages& stages, const Value& input);

/// Declares a regression's outputs, and gives its predictions in float64.
Value add_values(Graph& graph, const Targets& targets, const Value& outputs);

/// Declares the outputs `lower` and `upper`. `inputs` and `values` are what the other parts gave.
void add_bounds(Graph& graph, const ModelData& model, double level, Value inputs,
                const Value& values);

}  // namespace vnet::onnx_graph
