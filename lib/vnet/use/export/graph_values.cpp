#include "vnet/data/table/numbers.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/model/objective/prediction.hpp"
#include "vnet/use/export/graph_parts.hpp"
#include "vnet/use/intervals.hpp"

// A regression's outputs, as model/targets/prediction.cpp and use/intervals.cpp compute them.

namespace vnet::onnx_graph {
namespace {

template <class Range, class Part>
std::string row_of_constants(Graph& graph, const Range& range, const Part& part) {
  std::vector<double> values;
  std::ranges::transform(range, std::back_inserter(values), part);
  return graph.constant(std::move(values));
}

template <class Real>
std::string clamped(Graph& graph, std::string values, Real min, Real max) {
  if (std::isfinite(min)) values = graph.apply("Max", {values, graph.scalar(min)});
  return std::isfinite(max) ? graph.apply("Min", {values, graph.scalar(max)}) : values;
}

std::string transformed(Graph& graph, const Targets& targets, std::string values) {
  if (targets.transform == TargetTransform::log1p)
    values = graph.apply("Add", {values, graph.scalar(1.0)});
  return targets.transform == TargetTransform::none ? values : graph.apply("Log", {values});
}

std::string untransformed(Graph& graph, const Targets& targets, std::string values) {
  if (targets.transform != TargetTransform::none) values = graph.apply("Exp", {values});
  return targets.transform == TargetTransform::log1p
             ? graph.apply("Sub", {values, graph.scalar(1.0)})
             : values;
}

// By insertion, since TopK has two outputs.
Texts sorted_columns(Graph& graph, const std::string& matrix, std::size_t count) {
  Texts columns;
  for (std::size_t i = 0; i < count; ++i) {
    std::string largest = graph.columns(matrix, {static_cast<std::int64_t>(i)});
    for (std::string& column : columns) {
      const Texts pair{column, largest};
      column = graph.apply("Min", pair);
      largest = graph.apply("Max", pair);
    }
    columns.push_back(largest);
  }
  return columns;
}

std::string widened(Graph& graph, const std::string& stretches,
                    std::span<const IntervalModel::Edge> edges, const std::string& inputs) {
  using Edge = IntervalModel::Edge;
  if (edges.empty()) return stretches;
  Integers columns;
  for (const Edge& edge : edges) columns.push_back(static_cast<std::int64_t>(edge.input));
  const std::string values = graph.cast(graph.columns(inputs, columns), Type::float64);
  const std::string below = graph.apply(
      "Sub", {row_of_constants(graph, edges, [](const Edge& edge) { return edge.low; }), values});
  const std::string above = graph.apply(
      "Sub", {values, row_of_constants(graph, edges, [](const Edge& edge) { return edge.high; })});
  const std::string growth = graph.apply(
      "Mul", {graph.apply("Max", {below, above, graph.scalar(0.0)}),
              row_of_constants(graph, edges, [](const Edge& edge) { return edge.rate; })});
  const std::string most = graph.apply("ReduceMax", {growth}, {{"axes", Integers{1}}});
  return graph.apply("Mul", {stretches, graph.apply("Add", {most, graph.scalar(1.0)})});
}

void add_output(Graph& graph, const Targets& targets, const char* name, const std::string& values,
                std::size_t columns) {
  const bool float_suffices = std::ranges::all_of(
      targets.columns, [](const Target& target) { return target.scaling.suits_floats(); });
  const Type type = float_suffices ? Type::float32 : Type::float64;
  graph.output({name, type, columns}, graph.cast(values, type));
}

}  // namespace

std::string add_values(Graph& graph, const Targets& targets, const std::string& outputs) {
  constexpr float bound = LossOptions::log_mean_bound;
  std::string values =
      targets.variance_power
          ? graph.apply("Exp", {graph.cast(clamped(graph, outputs, -bound, bound), Type::float64)})
          : graph.cast(outputs, Type::float64);
  values = graph.apply(
      "Mul", {values, row_of_constants(graph, targets.columns,
                                       [](const Target& target) { return target.scaling.scale; })});
  values = graph.apply("Add",
                       {values, row_of_constants(graph, targets.columns, [](const Target& target) {
                          return target.scaling.center;
                        })});
  values =
      clamped(graph, untransformed(graph, targets, values), targets.range.min, targets.range.max);
  const Texts quantiles = sorted_columns(graph, values, targets.quantiles.size());
  if (!quantiles.empty()) values = quantiles[central_quantile(targets.quantiles)];
  add_output(graph, targets, "values", values, targets.columns.size());
  if (!quantiles.empty())
    add_output(graph, targets, "quantiles", graph.apply("Concat", quantiles, {{"axis", 1}}),
               quantiles.size());
  return values;
}

void add_bounds(Graph& graph, const ModelData& model, double level, const std::string& inputs,
                const std::string& values) {
  const std::string calibrated = graph.constant(stretches_for(model, level));
  const std::string stretches = widened(graph, calibrated, model.intervals->edges, inputs);
  const IntervalModel& intervals = *model.intervals;
  const Targets& targets = model.preprocessing.targets;
  const auto by_target = [&](const auto& part) {
    return row_of_constants(graph, intervals.targets, part);
  };

  const std::string predictions = transformed(graph, targets, values);
  std::string scaled = graph.apply(
      "Sub", {predictions, by_target([](const auto& target) { return target.prediction.center; })});
  scaled = graph.apply(
      "Div", {scaled, by_target([](const auto& target) { return target.prediction.scale; })});
  scaled = graph.apply("Asinh", {graph.cast(clamped(graph, scaled, -1e6, 1e6), Type::float32)});
  const std::string outputs = add_stages(graph, interval_stages(model),
                                         graph.apply("Concat", {inputs, scaled}, {{"axis", 1}}));
  const std::string errors =
      graph.cast(graph.apply("Sinh", {clamped(graph, outputs, -IntervalModel::output_bound,
                                              IntervalModel::output_bound)}),
                 Type::float64);
  const auto quantile = [&](std::size_t index) {
    Integers columns;
    for (std::size_t i = 0; i < intervals.targets.size(); ++i)
      columns.push_back(static_cast<std::int64_t>(i * IntervalModel::quantiles.size() + index));
    return graph.columns(errors, std::move(columns));
  };

  const std::string center = quantile(1);
  const std::string units = by_target([](const auto& target) { return target.unit; });
  for (const bool is_upper : {false, true}) {
    const std::string gap =
        graph.apply("Sub", is_upper ? Texts{quantile(2), center} : Texts{center, quantile(0)});
    const std::string reach =
        graph.apply("Mul", {clamped(graph, gap, IntervalModel::least_width, HUGE_VAL), stretches});
    const std::string error =
        graph.apply("Mul", {graph.apply(is_upper ? "Add" : "Sub", {center, reach}), units});
    const std::string bound = graph.apply(
        is_upper ? "Max" : "Min",
        {untransformed(graph, targets, graph.apply("Add", {predictions, error})), values});
    add_output(graph, targets, is_upper ? "upper" : "lower",
               clamped(graph, bound, intervals.range.min, intervals.range.max),
               intervals.targets.size());
  }
  graph.metadata.emplace_back("interval", number_text(level));
}

}  // namespace vnet::onnx_graph
