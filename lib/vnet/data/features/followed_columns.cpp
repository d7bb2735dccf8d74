#include "vnet/data/features/followed_columns.hpp"

#include "vnet/core/random.hpp"
#include "vnet/data/series/least_squares.hpp"

namespace vnet {
namespace {

constexpr double slope_ridge = 1e-9;

// The changes from each row of a series to its next, in the first two thirds of the time and after.
struct Changes {
  LeastSquares earlier, later, all;
  std::size_t later_count = 0;
};

// A series counts in units of its own changes, so that no large one sets the slope of the others.
double weight_of_series(const RowList& rows, std::span<const double> values) {
  double sum = 0;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const double change = values[rows[i]] - values[rows[i - 1]];
    sum += change * change;
  }
  return sum > 0 ? static_cast<double>(rows.size()) / sum : 0;
}

Changes changes_of(std::span<const std::size_t> candidates, std::span<const Feature> features,
                   const Panel& panel, const Table& table, const SeriesRows& placed, RowList rows) {
  constexpr std::size_t enough_rows = 20'000;
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  const std::vector<double>& values = placed.values.front();
  std::erase_if(rows, [&](std::uint32_t row) {
    return !std::isfinite(values[row]) || placed.weights[row] <= 0;
  });
  const auto halvings = static_cast<int>(std::bit_width(rows.size() / enough_rows));
  const LeastSquares none(candidates.size());
  Changes changes{none, none, none};
  std::vector<double> terms(candidates.size());
  for (const RowList& own : placed.by_series(rows, panel.series.size())) {
    const double weight = weight_of_series(own, values);
    for (std::size_t i = 1; i < own.size(); ++i) {
      if (!survives(own[i], halvings)) continue;
      for (std::size_t j = 0; j < candidates.size(); ++j) {
        const Feature& feature = features[candidates[j]];
        const double change =
            columns[candidates[j]]->value(own[i]) - columns[candidates[j]]->value(own[i - 1]);
        terms[j] = std::isnan(change) ? 0 : change / (feature.highest - feature.lowest);
      }
      const bool is_later = 3 * placed.steps[own[i]] > 2 * panel.clock().last;
      changes.later_count += is_later ? 1 : 0;
      for (LeastSquares* const sums : {is_later ? &changes.later : &changes.earlier, &changes.all})
        sums->add(terms, values[own[i]] - values[own[i - 1]], weight);
    }
  }
  return changes;
}

// Forward selection, judged on the later changes.
std::vector<std::size_t> chosen_terms(const Changes& changes, std::size_t count) {
  // The line must take so much of the error that is left, and more than chance would.
  const double least_gain =
      std::max(0.15, beyond_chance * beyond_chance / static_cast<double>(changes.later_count + 1));
  std::vector<std::size_t> chosen;
  for (double error = changes.later.error_of(std::vector<double>(count));;) {
    std::pair<double, std::size_t> best{(1 - least_gain) * error, count};
    for (std::size_t term = 0; term < count; ++term) {
      if (std::ranges::count(chosen, term) > 0) continue;
      chosen.push_back(term);
      const double tried = changes.later.error_of(changes.earlier.solve(slope_ridge, chosen));
      if (tried < best.first) best = {tried, term};
      chosen.pop_back();
    }
    if (best.second == count) return chosen;
    chosen.push_back(best.second);
    error = best.first;
  }
}

}  // namespace

std::vector<Feature> with_followed_columns(const Preprocessing& preprocessing, const Panel& panel,
                                           const Table& table, const SeriesRows& placed,
                                           const RowList& rows) {
  constexpr std::size_t most_candidates = 100;
  std::vector<Feature> features = preprocessing.features;
  const std::vector<std::size_t> own = panel.features();
  std::vector<std::size_t> candidates;
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (features[i].is_quantity() && !features[i].part &&
        features[i].highest > features[i].lowest && std::ranges::count(own, i) == 0)
      candidates.push_back(i);
  }
  if (candidates.empty() || candidates.size() > most_candidates) return features;
  const Changes changes = changes_of(candidates, features, panel, table, placed, rows);
  const std::vector<std::size_t> chosen = chosen_terms(changes, candidates.size());
  const std::vector<double> slopes = changes.all.solve(slope_ridge, chosen);
  for (const std::size_t term : chosen) {
    Feature& feature = features[candidates[term]];
    if (sign_of(feature.direction) * slopes[term] >= 0)
      feature.set_trend(-slopes[term], slopes[term], TrendExtent::whole_range);
  }
  return features;
}

}  // namespace vnet
