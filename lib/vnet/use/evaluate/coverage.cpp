#include "vnet/use/evaluate/coverage.hpp"

#include "vnet/core/random.hpp"
#include "vnet/use/intervals.hpp"

namespace vnet {

namespace {

struct Outcome {
  double prediction, covered, width;
};

std::vector<Coverage::Part> fifths_of(std::vector<Outcome> outcomes) {
  constexpr std::size_t parts = 5;
  std::ranges::stable_sort(outcomes, {}, &Outcome::prediction);
  std::vector<Coverage::Part> fifths;
  for (std::size_t i = 0; i < parts && outcomes.size() >= parts * parts; ++i) {
    const std::size_t first = i * outcomes.size() / parts;
    const std::span some =
        std::span(outcomes).subspan(first, (i + 1) * outcomes.size() / parts - first);
    Coverage::Part& part =
        fifths.emplace_back(Interval{some.front().prediction, some.back().prediction});
    for (const Outcome& outcome : some) {
      part.coverage += outcome.covered / static_cast<double>(some.size());
      part.width += outcome.width / static_cast<double>(some.size());
    }
  }
  return fifths;
}

}  // namespace

std::vector<std::string> coverage_names(const Targets& targets) {
  std::vector<std::string> names;
  for (const std::string base : {"coverage", "interval_width"}) {
    names.push_back(base);
    for (const Target& target : targets.columns) {
      if (targets.point_width() > 1) names.push_back(base + "." + target.name);
    }
  }
  return names;
}

Coverage measure_coverage(Runner& runner, const Rows& rows, double level) {
  constexpr std::size_t slice_rows = 2'048;
  const ModelData& model = runner.model();
  const std::vector<double> band_factors = conformal_quantiles(model, level);

  const std::vector<std::string> names = coverage_names(model.targets());
  const std::size_t first_width = names.size() / 2;
  std::vector sums(names.size(), std::vector<ClusterSum>(cluster_count));
  std::vector<Outcome> outcomes;
  const int halvings = static_cast<int>(std::bit_width(rows.size() / 100'000));

  const auto add_slice = [&](const Dataset& data, const RowList& slice) {
    const Predictions predictions = runner.predict(data, slice);
    const std::vector<Interval> intervals =
        runner.intervals(data, slice, predictions, band_factors);
    for (std::size_t i = 0; i < intervals.size(); ++i) {
      const std::size_t row = i / band_factors.size();
      const std::size_t target = i % band_factors.size();
      const RowFacts& facts = data.facts[slice[row]];
      const auto [low, high] = intervals[i];
      const double truth = data.truth(slice[row], target);
      if (std::isnan(truth)) continue;
      const Outcome outcome{predictions(row, target), truth >= low && truth <= high ? 1.0 : 0.0,
                            high - low};
      const auto count = [&](std::size_t name) {
        ClusterSum& covered = sums[name][facts.cluster];
        ClusterSum& width = sums[first_width + name][facts.cluster];
        covered = {covered.sum + outcome.covered, covered.rows + 1};
        width = {width.sum + outcome.width, width.rows + 1};
      };
      count(0);
      if (band_factors.size() > 1) count(1 + target);
      if (target == 0 && !std::isnan(outcome.prediction) && survives(facts.number, halvings))
        outcomes.push_back(outcome);
    }
  };
  rows.for_each_chunk([&](const Chunk& chunk) {
    for (std::size_t first = 0; first < chunk.rows.size(); first += slice_rows) {
      const std::span slice =
          std::span(chunk.rows).subspan(first, std::min(slice_rows, chunk.rows.size() - first));
      add_slice(*chunk.data, {slice.begin(), slice.end()});
    }
  });

  Coverage coverage{.level = level, .fifths = fifths_of(std::move(outcomes))};
  for (std::size_t i = 0; i < names.size(); ++i)
    coverage.estimates.push_back(estimate_mean(names[i], sums[i], i < first_width));
  return coverage;
}

}  // namespace vnet
