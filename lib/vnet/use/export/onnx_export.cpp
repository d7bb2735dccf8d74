// A whole model as ONNX: features, the members' mean, and the outputs of train/scorer.cpp.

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

std::string probabilities_of(Graph& graph, const Targets& targets, const StagedModel& staged,
                             const std::string& outputs) {
  if (staged.outputs < targets.classes.size())
    return graph.apply("Concat", {graph.apply("Sub", {graph.scalar(1.0F), outputs}), outputs},
                       {{"axis", 1}});
  if (!targets.picks_one_class() || staged.link == Link::softmax) return outputs;
  const std::string total = graph.apply("ReduceSum", {outputs, graph.constant(Integers{1})});
  return graph.apply(
      "Div",
      {outputs, graph.apply("Max", {total, graph.scalar(std::numeric_limits<float>::min())})});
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

void add_label(Graph& graph, const ModelData& model, const std::string& probabilities) {
  const Targets& targets = model.preprocessing.targets;
  const auto reaches_threshold = [&](const std::string& p) {
    return graph.cast(graph.apply("GreaterOrEqual",
                                  {graph.cast(p, Type::float64), graph.scalar(model.threshold)}),
                      Type::int64);
  };
  if (!targets.picks_one_class())
    return graph.output({"label", Type::int64, targets.classes.size()},
                        reaches_threshold(probabilities));

  std::string index;
  if (targets.is_binary()) {
    const auto positive = static_cast<std::int64_t>(targets.positive);
    index = reaches_threshold(
        graph.apply("Gather", {probabilities, graph.scalar(positive)}, {{"axis", 1}}));
    if (positive == 0) index = graph.apply("Sub", {graph.scalar(std::int64_t{1}), index});
  } else {
    index = graph.apply("ArgMax", {probabilities}, {{"axis", 1}, {"keepdims", 0}});
  }
  const std::optional<Integers> numbers = whole_labels(targets);
  graph.output(
      {"label", numbers ? Type::int64 : Type::text},
      graph.apply("Gather",
                  {numbers ? graph.constant(*numbers) : graph.constant(targets.classes), index}));
}

Graph graph_of(const ModelData& model, std::optional<double> level) {
  if (level) std::ignore = stretches_for(model, *level);
  const StagedModel staged = staged_model(model);
  const Targets& targets = model.preprocessing.targets;
  Graph graph;
  const std::string inputs = add_features(graph, model);
  Texts members;
  for (std::size_t i = 0; i < staged.members.size(); ++i) {
    const std::string output = add_stages(graph, staged.members[i], inputs);
    const auto weight = static_cast<float>(staged.weights[i]);
    members.push_back(weight == 1 ? output : graph.apply("Mul", {output, graph.scalar(weight)}));
  }
  std::string outputs = members.size() == 1 ? members.front() : graph.apply("Mean", members);
  if (staged.link != Link::none)
    outputs = graph.apply(staged.link == Link::softmax ? "Softmax" : "Sigmoid", {outputs});

  graph.metadata = {{"targets", compact_json(targets.names())},
                    {"classes", compact_json(targets.classes)}};
  if (targets.form == TargetForm::values) {
    const std::string values = add_values(graph, targets, outputs);
    if (level) add_bounds(graph, model, *level, inputs, values);
    return graph;
  }
  const std::string probabilities = probabilities_of(graph, targets, staged, outputs);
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
