// A whole model as ONNX: features, the members' mean, and the outputs of model/metrics/scorer.cpp.

#include <nlohmann/json.hpp>

#include "vnet/data/table/numbers.hpp"
#include "vnet/model/model.hpp"
#include "vnet/use/export/export.hpp"
#include "vnet/use/export/graph_parts.hpp"
#include "vnet/use/export/onnx_file.hpp"
#include "vnet/use/intervals.hpp"

namespace vnet {
namespace onnx_graph {
namespace {

Value probabilities_of(const Targets& targets, const StagedModel& staged, const Value& outputs) {
  if (staged.outputs < targets.classes.size()) return side_by_side({1.0F - outputs, outputs});
  if (!targets.picks_one_class() || staged.link == Link::softmax) return outputs;
  const Value total = node("ReduceSum", {outputs, Integers{1}});
  return outputs / node("Max", {total, std::numeric_limits<float>::min()});
}

// Whole numbers stay numbers, so that they can be compared with the target column.
std::optional<Integers> whole_labels(const Targets& targets) {
  Integers labels;
  for (const std::string& label : targets.classes) {
    const std::optional<double> number = plain_number(label);
    if (targets.form != TargetForm::label || targets.columns.front().kind != ColumnKind::number ||
        !number || *number != std::floor(*number) || std::abs(*number) > 0x1p53)
      return std::nullopt;
    labels.push_back(static_cast<std::int64_t>(*number));
  }
  return labels;
}

void add_label(Graph& graph, const ModelData& model, const Value& probabilities) {
  const Targets& targets = model.preprocessing.targets;
  const auto reaches_threshold = [&](const Value& p) {
    return node("GreaterOrEqual", {p.cast(Type::float64), model.threshold}).cast(Type::int64);
  };
  if (!targets.picks_one_class())
    return graph.output({"label", Type::int64, targets.classes.size()},
                        reaches_threshold(probabilities));

  Value index;
  if (targets.is_binary()) {
    const auto positive = static_cast<std::int64_t>(targets.positive);
    index = reaches_threshold(node("Gather", {probabilities, positive}, {{"axis", 1}}));
    if (positive == 0) index = std::int64_t{1} - index;
  } else {
    index = node("ArgMax", {probabilities}, {{"axis", 1}, {"keepdims", 0}});
  }
  const std::optional<Integers> numbers = whole_labels(targets);
  graph.output({"label", numbers ? Type::int64 : Type::text},
               node("Gather", {numbers ? Value(*numbers) : Value(targets.classes), index}));
}

Graph graph_of(const ModelData& model, std::optional<double> level) {
  if (level) std::ignore = conformal_quantiles(model, *level);
  const StagedModel staged = staged_model(model);
  const Targets& targets = model.preprocessing.targets;
  Graph graph;
  const Value inputs = add_features(graph, model);
  Values members;
  for (std::size_t i = 0; i < staged.members.size(); ++i) {
    const Value output = through_stages(staged.members[i], inputs);
    const auto weight = static_cast<float>(staged.weights[i]);
    members.push_back(weight == 1 ? output : output * weight);
  }
  Value outputs = members.size() == 1 ? members.front() : node("Mean", members);
  if (targets.reconstructs) {
    const Value errors = outputs - inputs;
    graph.output({targets.columns.front().name, Type::float32},
                 node("ReduceMean", {errors * errors}, {{"axes", Integers{1}}, {"keepdims", 0}}));
    return graph;
  }
  if (const OutputFrames frames(model.preprocessing); frames) {
    const auto [baselines, spreads] = frames_of(frames, inputs, staged.outputs);
    outputs = baselines + spreads * outputs;
  }
  if (staged.link != Link::none)
    outputs = node(staged.link == Link::softmax ? "Softmax" : "Sigmoid", {outputs});

  graph.metadata = {{"targets", compact_json(targets.names())},
                    {"classes", compact_json(targets.classes)}};
  if (targets.form == TargetForm::values) {
    const Value values = add_values(graph, targets, outputs);
    if (level) add_bounds(graph, model, *level, inputs, values);
    return graph;
  }
  const Value probabilities = probabilities_of(targets, staged, outputs);
  add_label(graph, model, probabilities);
  graph.output({"probabilities", Type::float32, targets.classes.size()}, probabilities);
  return graph;
}

}  // namespace
}  // namespace onnx_graph

std::string export_onnx(const Model& model) {
  return onnx_graph::file_bytes(onnx_graph::graph_of(model.data(), std::nullopt));
}

std::string export_onnx_with_interval(const Model& model, double level) {
  return onnx_graph::file_bytes(onnx_graph::graph_of(model.data(), level));
}

}  // namespace vnet
