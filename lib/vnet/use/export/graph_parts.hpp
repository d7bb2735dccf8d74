#pragma once

#include "vnet/data/features/output_frames.hpp"
#include "vnet/use/export/graph.hpp"
#include "vnet/use/export/stages.hpp"

// The parts of a model's graph.
namespace vnet::onnx_graph {

/// Declares the raw columns as inputs, and encodes them as the network takes them.
[[nodiscard]] Value add_features(Graph& graph, const ModelData& model);

/// The index of each whole number among `keys`.
[[nodiscard]] Value index_among(const Integers& keys, const Value& key, std::int64_t if_absent);

/// Gives a feature's numbers or codes, as a matrix of one column in float64.
using FeatureValue = std::function<Value(std::size_t feature)>;
/// The inputs of the block `Past`. Only `raw` leaves a missing number NaN.
[[nodiscard]] Value past_inputs(const Panel& panel, const FeatureValue& filled,
                                const FeatureValue& raw);
/// The baselines and the spreads of so many outputs.
[[nodiscard]] std::pair<Value, Value> frames_of(const OutputFrames& frames, const Value& inputs,
                                                std::size_t outputs);

[[nodiscard]] Value through_stages(const Stages& stages, const Value& input);

/// Declares a regression's outputs, and gives its predictions in float64.
Value add_values(Graph& graph, const Targets& targets, const Value& outputs);

/// Declares the outputs `lower` and `upper`. `inputs` and `values` are what the other parts gave.
void add_bounds(Graph& graph, const ModelData& model, double level, Value inputs,
                const Value& values);

}  // namespace vnet::onnx_graph
