// The arithmetic of data/series/mixture.cpp and panel.cpp as ONNX nodes. Every value is a matrix.

#include <numeric>

#include "vnet/use/export/graph_parts.hpp"
#include "vnet/use/export/past_tables.hpp"

namespace vnet::onnx_graph {
namespace {

Integers run_of(std::size_t first, std::size_t count) {
  Integers indices(count);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

template <class Element>
Value table_of(std::vector<Element> values, std::size_t width) {
  const Integers shape{static_cast<std::int64_t>(values.size() / width),
                       static_cast<std::int64_t>(width)};
  return {std::move(values), shape};
}

// The table's row for each entry of a column of indices.
Value rows_at(const Value& table, const Value& indices) {
  return node("Gather", {table, node("Squeeze", {indices.cast(Type::int64), Integers{1}})});
}

// A number that is not listed gets the index after the last.
Value place_among(const std::vector<double>& listed, const Value& whole) {
  constexpr double bound = 0x1p53;
  const Value number = node("Where", {node("IsNaN", {whole}), bound, clamp(whole, -bound, bound)});
  return index_among({listed.begin(), listed.end()}, number.cast(Type::int64), std::ssize(listed))
      .cast(Type::float64);
}

Value sum_of_columns(const Value& matrix) { return node("ReduceSum", {matrix, Integers{1}}); }

// Each lead adds the share of its rise that lies below the steps.
Value mixture_at(const Mixture& mixture, const Value& steps) {
  std::vector<double> starts, widths, rises;
  for (std::size_t i = 0; i + 1 < mixture.leads(); ++i) {
    starts.push_back(mixture.at(i, lead::steps));
    widths.push_back(mixture.at(i + 1, lead::steps) - starts.back());
    for (std::size_t j = 0; j < mixture.width; ++j)
      rises.push_back(mixture.at(i + 1, j) - mixture.at(i, j));
  }
  const std::span first = std::span(mixture.table).first(mixture.width);
  return node("MatMul",
              {clamp((steps - starts) / widths, 0.0, 1.0), table_of(rises, mixture.width)}) +
         std::vector(first.begin(), first.end());
}

Value departure_in_the_past(const Value& figures, const Value& step, double period) {
  std::vector<double> middles(past_periods - 1);
  std::iota(middles.begin(), middles.end(), 0.5);
  const Value rises = figures.columns(run_of(of_outlook::periods + 1, past_periods - 1)) -
                      figures.columns(run_of(of_outlook::periods, past_periods - 1));
  return figures.columns(run_of(of_outlook::periods, 1)) +
         sum_of_columns(clamp(step / period - middles, 0.0, 1.0) * rises);
}

Value inputs_of_target(const Panel& panel, const TargetPast& past, const Value& series,
                       const Value& step) {
  const Clock& clock = panel.clock();
  const PastTables tables(panel, past);
  const Value figures = rows_at(table_of(tables.figures, of_outlook::count), series);
  const auto of_series = [&](std::size_t first, std::size_t count = 1) {
    return figures.columns(run_of(first, count));
  };
  const Value mixture = mixture_at(past.mixture, step - of_series(of_outlook::origin));
  const auto of_lead = [&](std::size_t first, std::size_t count = 1) {
    return mixture.columns(run_of(first, count));
  };

  const Value in_the_past =
      (1.0 - of_lead(lead::is_ahead)) * departure_in_the_past(figures, step, past.smoothing.period);
  const Value unit = of_series(of_outlook::unit);
  const Value trend = of_lead(lead::steps) * of_series(of_outlook::slope);
  const auto growth_by = [&](const Value& rise) {
    return clamp(1.0 + of_series(of_outlook::growth) * rise, Projection::least_growth,
                 Projection::most_growth);
  };
  const Value growth = growth_by(in_the_past + unit * trend);
  Values parts{of_lead(lead::is_ahead) * of_series(of_outlook::departures, half_lives), trend};
  const Value effects = table_of(tables.effects, 2);
  for (std::size_t i = 0; i < clock.seasons.size(); ++i) {
    const Value place = series * static_cast<double>(clock.all_slots()) +
                        static_cast<double>(clock.first_slot(i)) +
                        clock.slot_of(clock.seasons[i], step);
    parts.push_back(growth * rows_at(effects, place).cast(Type::float64));
  }
  const Value terms = side_by_side(parts);
  const Value rise =
      in_the_past + unit * sum_of_columns(of_lead(lead::weights, past.mixture.terms()) * terms);
  Value baseline = of_series(of_outlook::level) + rise;
  if (past.smoothing.is_proportional) baseline = node("Max", {baseline, 0.0});
  const Value spread = unit * of_lead(lead::spread) * node("Sqrt", {growth_by(rise)});

  const auto narrow = [](const Value& value) { return value.cast(Type::float32); };
  const auto squashed = [&](const Value& value) { return node("Asinh", {narrow(value / 2.0)}); };
  const std::span shown = past.shown_terms();
  return side_by_side(
      {squashed(terms.columns({shown.begin(), shown.end()})),
       narrow(of_series(of_outlook::traits, of_outlook::trait_count)), narrow(of_lead(lead::input)),
       squashed(baseline / spread),
       narrow(past.is_logarithmic
                  ? node("Log", {node("Max", {baseline, TargetPast::least_mean * spread})})
                  : baseline),
       narrow(past.is_logarithmic ? 0.0 * spread + 1.0 : spread)});
}

}  // namespace

Value past_inputs(const Panel& panel, const FeatureValue& filled, const FeatureValue& raw) {
  Value time = filled(panel.time);
  if (const auto& part = panel.finer_time; part && part->by_code.empty()) {
    time = time + part->factor * (filled(part->feature) - part->first);
  } else if (part) {
    std::vector<double> offsets = part->by_code;
    offsets.push_back(0);  // The code of an unknown category is -1, which counts from the end.
    time = time +
           rows_at(table_of(offsets, 1),
                   node("Min", {filled(part->feature), static_cast<double>(part->by_code.size())}));
  }
  const Value step = panel.clock().step_of(time);
  Value id = step * 0.0;
  for (const SeriesKey& key : panel.keys)
    id = id * static_cast<double>(key.levels.size() + 1) +
         place_among(key.levels, floor(raw(key.feature) * key.factor + 0.5));
  const Value series = place_among(panel.ids(), id);
  Values inputs;
  for (const TargetPast& past : panel.targets)
    inputs.push_back(inputs_of_target(panel, past, series, step));
  return side_by_side(inputs);
}

std::pair<Value, Value> frames_of(const OutputFrames& frames, const Value& inputs,
                                  std::size_t outputs) {
  Integers places;
  for (std::size_t i = 0; i < outputs; ++i)
    places.push_back(static_cast<std::int64_t>(frames.input_of(i)));
  Value baselines = inputs.columns(places);
  for (const auto& [input, slope] : frames.slopes())
    baselines = baselines + inputs.columns(run_of(input, 1)) * slope;
  for (std::int64_t& place : places) ++place;
  return {baselines, inputs.columns(places)};
}

}  // namespace vnet::onnx_graph
