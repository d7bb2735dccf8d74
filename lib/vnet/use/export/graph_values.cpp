#include "vnet/data/table/numbers.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/model/objective/prediction.hpp"
#include "vnet/use/export/graph_parts.hpp"
#include "vnet/use/intervals.hpp"

// A regression's outputs, as model/objective/prediction.cpp and use/intervals.cpp compute them.

namespace vnet::onnx_graph {
namespace {

Value transformed(const Targets& targets, Value values) {
  if (targets.transform == TargetTransform::log1p) values = values + 1.0;
  return targets.transform == TargetTransform::none ? values : node("Log", {values});
}

Value untransformed(const Targets& targets, Value values) {
  if (targets.transform != TargetTransform::none) values = node("Exp", {values});
  return targets.transform == TargetTransform::log1p ? values - 1.0 : values;
}

// This sorts by insertion, since TopK has two outputs.
Values sorted_columns(const Value& matrix, std::size_t count) {
  Values columns;
  for (std::size_t i = 0; i < count; ++i) {
    Value largest = matrix.columns({static_cast<std::int64_t>(i)});
    for (Value& column : columns) {
      const Values pair{column, largest};
      column = node("Min", pair);
      largest = node("Max", pair);
    }
    columns.push_back(largest);
  }
  return columns;
}

Value widened(const Value& scores, std::span<const IntervalModel::Edge> edges,
              const Value& inputs) {
  using Edge = IntervalModel::Edge;
  if (edges.empty()) return scores;
  Integers columns;
  for (const Edge& edge : edges) columns.push_back(static_cast<std::int64_t>(edge.input));
  const Value values = inputs.columns(columns).cast(Type::float64);
  const Value beyond = node("Max", {constant_for_each(edges, &Edge::low) - values,
                                    values - constant_for_each(edges, &Edge::high), 0.0});
  const Value growth = beyond * constant_for_each(edges, &Edge::rate);
  return scores * (node("ReduceMax", {growth}, {{"axes", Integers{1}}}) + 1.0);
}

void add_output(Graph& graph, const Targets& targets, const char* name, const Value& values,
                std::size_t columns) {
  const bool float_suffices = std::ranges::all_of(
      targets.columns, [](const Target& target) { return target.scaling.suits_floats(); });
  const Type type = float_suffices ? Type::float32 : Type::float64;
  graph.output({name, type, columns}, values.cast(type));
}

}  // namespace

Value add_values(Graph& graph, const Targets& targets, const Value& outputs) {
  constexpr double bound = LossOptions::log_mean_bound;
  const auto by_target = [&](double Scaling::* part) {
    return constant_for_each(targets.columns, [&](const Target& one) { return one.scaling.*part; });
  };
  Value values = outputs.cast(Type::float64);
  if (targets.variance_power) values = node("Exp", {clamp(values, -bound, bound)});
  values =
      untransformed(targets, values * by_target(&Scaling::scale) + by_target(&Scaling::center));
  values = clamp(values, targets.range.min, targets.range.max);
  const Values quantiles = sorted_columns(values, targets.quantiles.size());
  if (!quantiles.empty()) values = quantiles[central_quantile(targets.quantiles)];
  add_output(graph, targets, "values", values, targets.columns.size());
  if (!quantiles.empty())
    add_output(graph, targets, "quantiles", side_by_side(quantiles), quantiles.size());
  return values;
}

void add_bounds(Graph& graph, const ModelData& model, double level, Value inputs,
                const Value& values) {
  const Value calibrated = conformal_quantiles(model, level);
  const IntervalModel& intervals = *model.intervals;
  const Targets& targets = model.preprocessing.targets;
  const auto by_target = [&](const auto& part) {
    return constant_for_each(intervals.targets, part);
  };

  const Value predictions = transformed(targets, values);
  Value seen = predictions;
  Value units = by_target([](const auto& target) { return target.unit; });
  if (const OutputFrames frames(model.preprocessing); frames)
    units = units * frames_of(frames, inputs, intervals.targets.size()).second.cast(Type::float64);
  if (const auto& exposure = intervals.exposure) {
    using Exposure = IntervalModel::Exposure;
    const Value own = inputs.columns({static_cast<std::int64_t>(exposure->input)});
    const Value below = node("Min", {own - exposure->low, 0.0F}).cast(Type::float64);
    const Value above = node("Max", {own - exposure->high, 0.0F}).cast(Type::float64);
    seen = seen / node("Exp", {above});
    units = units * node("Exp", {below * Exposure::power_below + above * Exposure::power_above});
    const auto limits = [&](float of_exposure, float of_others) {
      std::vector all(model.preprocessing.width(), of_others);
      all[exposure->input] = of_exposure;
      return all;
    };
    inputs = node("Min", {node("Max", {inputs, limits(exposure->low, -HUGE_VALF)}),
                          limits(exposure->high, HUGE_VALF)});
  }
  const Value scaled =
      (seen - by_target([](const auto& target) { return target.prediction.center; })) /
      by_target([](const auto& target) { return target.prediction.scale; });
  const Value squashed = node("Asinh", {clamp(scaled, -1e6, 1e6).cast(Type::float32)});
  const Value outputs = through_stages(interval_stages(model), side_by_side({inputs, squashed}));
  constexpr float largest = IntervalModel::output_bound;
  const Value errors = node("Sinh", {clamp(outputs, -largest, largest)}).cast(Type::float64);
  const auto quantile = [&](std::size_t index) {
    Integers columns;
    for (std::size_t i = 0; i < intervals.targets.size(); ++i)
      columns.push_back(static_cast<std::int64_t>(i * IntervalModel::quantiles.size() + index));
    return errors.columns(std::move(columns));
  };

  const Value center = quantile(1);
  const Value scores = widened(calibrated, intervals.edges, inputs);
  for (const bool is_upper : {false, true}) {
    const Value gap = is_upper ? quantile(2) - center : center - quantile(0);
    const Value reach = node("Max", {gap, IntervalModel::least_width}) * scores;
    const Value error = (is_upper ? center + reach : center - reach) * units;
    const Value bound =
        node(is_upper ? "Max" : "Min", {untransformed(targets, predictions + error), values});
    add_output(graph, targets, is_upper ? "upper" : "lower",
               clamp(bound, intervals.range.min, intervals.range.max), intervals.targets.size());
  }
  graph.metadata.emplace_back("interval", number_text(level));
}

}  // namespace vnet::onnx_graph
