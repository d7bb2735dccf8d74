#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "vnet/data/schema/predicates.hpp"
#include "vnet/data/table/name_words.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/table/statistics.hpp"

namespace vnet {
namespace {

// Up to so many values get a bin each anyway, so their order costs the network nothing.
constexpr std::size_t most_grades = 20;

// Some rows, grouped by a column's whole numbers.
struct ValueGroups {
  std::vector<double> values;  // rising
  std::vector<double> counts;
  std::vector<int> of_row;  // -1 for a gap

  [[nodiscard]] double rows() const { return std::accumulate(counts.begin(), counts.end(), 0.0); }
};

std::optional<ValueGroups> group_by_value(const Column& column, const RowList& rows) {
  // Most columns have only small numbers, which need no hashing.
  constexpr double small_limit = 10'000;
  std::vector<int> small(static_cast<std::size_t>(small_limit), -1);
  std::unordered_map<double, int> large;
  ValueGroups groups;
  groups.of_row.reserve(rows.size());
  for (const std::uint32_t row : rows) {
    const double value = column.value(row);
    if (std::isnan(value)) {
      groups.of_row.push_back(-1);
      continue;
    }
    if (value != std::floor(value) || value < 0) return std::nullopt;
    int& slot = value < small_limit ? small[static_cast<std::size_t>(value)]
                                    : large.try_emplace(value, -1).first->second;
    if (slot < 0) {
      slot = static_cast<int>(groups.values.size());
      groups.values.push_back(value);
    }
    groups.of_row.push_back(slot);
  }
  RowList order = all_rows(groups.values.size());
  std::ranges::sort(order, {}, [&](std::uint32_t i) { return groups.values[i]; });
  std::vector<int> places(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) places[order[i]] = static_cast<int>(i);
  std::ranges::sort(groups.values);
  groups.counts.resize(order.size());
  for (int& group : groups.of_row) {
    if (group >= 0) ++groups.counts[group = places[group]];
  }
  return groups;
}

// Gives a column's groups in the probe's sample, if it has plain whole numbers that recur.
std::optional<ValueGroups> recurring_values(const Column& column, const RuleInput& input) {
  if (column.kind != ColumnKind::number || column.types.percents ||
      column.has_present_text([](std::string_view) { return true; }))
    return std::nullopt;
  const RowList& sample = input.probe.sample;
  std::optional<ValueGroups> groups = group_by_value(column, sample);
  if (!groups || groups->values.size() <= 2) return std::nullopt;
  // What recurs in a sample recurs far more in its table.
  const double sampled = static_cast<double>(sample.size()) / static_cast<double>(input.table.rows);
  if (static_cast<double>(groups->values.size()) > groups->rows() / (1 + sampled))
    return std::nullopt;
  return groups;
}

// A glance at a few rows spares a count or an amount, such as a pixel, the grouping of all. Its
// share of zeros is well above that at which `have_many_labels` gives up.
bool is_plainly_often_zero(const Column& column) {
  constexpr std::size_t glances = 128;
  if (column.kind != ColumnKind::number || column.cells.size() < glances) return false;
  std::size_t zeros = 0;
  for (std::size_t i = 0; i < glances; ++i)
    zeros += column.value(i * column.cells.size() / glances) == 0 ? 1 : 0;
  return 8 * zeros > 3 * glances;
}

// A few values are grades, and a count or an amount is often 0.
bool have_many_labels(const ValueGroups& groups) {
  return groups.values.size() > most_grades &&
         (groups.values.front() > 0 || 4 * groups.counts.front() < groups.rows());
}

// Whether the values were handed out from 0 or 1 on, with few left unused.
bool count_from_one(const ValueGroups& groups) {
  return groups.values.front() <= 1 &&
         groups.values.back() <= 2 * static_cast<double>(groups.values.size());
}

// Whether the rows of each value stand together, as a file lists one group after another.
bool stand_in_runs(ValueGroups groups) {
  std::erase(groups.of_row, -1);
  const auto repeats = std::ranges::unique(groups.of_row);
  return groups.of_row.size() - repeats.size() == groups.values.size();
}

// A measurement that often repeats a value also has the next one about as often.
bool are_scattered(const ValueGroups& groups) {
  // Smaller numbers are often scattered by rounding or by a change of units.
  constexpr double large_number = 10'000;
  double repeats = 0;
  double repeats_of_the_next = 1;
  for (std::size_t i = 0; i < groups.values.size(); ++i) {
    repeats += groups.counts[i] - 1;
    if (i > 0 && groups.values[i] == groups.values[i - 1] + 1)
      repeats_of_the_next += std::min(groups.counts[i], groups.counts[i - 1]) - 1;
  }
  return groups.values[groups.values.size() / 2] >= large_number &&
         repeats > 3 * repeats_of_the_next;
}

// A weighted mean, and how many standard errors it is above 0.
class Estimate {
 public:
  void add(double value, double weight) {
    sum_ += weight * value;
    squares_ += weight * value * weight * value;
    weight_ += weight;
  }
  [[nodiscard]] double mean() const { return weight_ > 0 ? sum_ / weight_ : 0; }
  [[nodiscard]] double errors() const { return squares_ > 0 ? sum_ / std::sqrt(squares_) : 0; }

 private:
  double sum_ = 0, squares_ = 0, weight_ = 0;
};

// The share of the target's variance that two rows have in common if they have the same value, and
// if they have neighbouring ones. Of a quantity the two are alike.
struct Effects {
  Estimate of_value, of_neighbours;

  [[nodiscard]] bool are_rough() const { return 3 * of_neighbours.mean() < of_value.mean(); }
  [[nodiscard]] bool follow_order() const { return of_neighbours.errors() > 2 && !are_rough(); }
  [[nodiscard]] bool are_large_and_rough() const {
    constexpr double least_share = 0.15;
    return of_value.mean() > least_share && of_value.errors() > beyond_chance && are_rough();
  }
};

Effects effects_of(const Column& column, const Probe& probe) {
  const ValueGroups groups = group_by_value(column, probe.rows).value();
  const std::size_t count = groups.values.size();
  std::vector<double> own(count);
  std::vector<double> shared(count);
  const auto signals = static_cast<double>(probe.signals.size());
  for (const std::vector<double>& signal : probe.signals) {
    std::vector<double> sums(count);
    for (std::size_t row = 0; row < signal.size(); ++row) {
      const int group = groups.of_row[row];
      if (group < 0) continue;
      own[group] += 2 * signal[row] * sums[group] / signals;
      sums[group] += signal[row];
    }
    for (std::size_t i = 1; i < count; ++i) shared[i] += sums[i] * sums[i - 1] / signals;
  }
  // A value of few rows counts for less, and one of very many for no more than any other.
  constexpr double doubt = 3;
  Effects effects;
  for (std::size_t i = 0; i < count; ++i) {
    const double n = groups.counts[i];
    if (n > 1) effects.of_value.add(own[i] / (n * (n - 1)), (n - 1) / (n + doubt));
    if (i == 0) continue;
    const double m = groups.counts[i - 1];
    effects.of_neighbours.add(shared[i] / (n * m), n / (n + doubt) * m / (m + doubt));
  }
  return effects;
}

// Rows that repeat each other would make any column seem to have such effects.
bool has_rough_effects(const Column& column, const RuleInput& input) {
  if (!effects_of(column, input.probe).are_large_and_rough()) return false;
  const Probe distinct = make_probe(input.table, input.truth,
                                    distinct_rows(input.table, input.probe.rows), input.data.task);
  return effects_of(column, distinct).are_large_and_rough();
}

}  // namespace

bool holds_long_codes(const Column& column, const RuleInput& /*input*/) {
  if (column.kind != ColumnKind::number) return false;
  std::size_t codes = 0;
  std::size_t cells = 0;
  column.for_each_present_text([&](std::size_t, std::string_view text, std::size_t uses) {
    if (!is_long_integer(text)) return;
    ++codes;
    cells += uses;
  });
  return codes > 1 && cells >= 2 * codes && cells > column.cells.count_numbers();
}

bool behaves_as_codes(const Column& column, const RuleInput& input) {
  const std::string& name = column.name;
  if (!names_a_code(name) && (names_a_quantity(name) || is_plainly_often_zero(column)))
    return false;
  const std::optional<ValueGroups> groups = recurring_values(column, input);
  if (!groups || names_a_code(name)) return groups.has_value();
  if (!have_many_labels(*groups)) return false;
  if (names_a_number(name) && stand_in_runs(*groups)) return true;
  if (names_a_thing(name))
    return count_from_one(*groups) || !effects_of(column, input.probe).follow_order();
  if (!count_from_one(*groups) || thinning(groups->counts) > beyond_chance) return false;
  return stand_in_runs(*groups) ? !effects_of(column, input.probe).follow_order()
                                : has_rough_effects(column, input);
}

bool could_be_codes(const Column& column, const RuleInput& input) {
  if (names_a_quantity(column.name) || is_plainly_often_zero(column)) return false;
  const std::optional<ValueGroups> groups = recurring_values(column, input);
  if (!groups || !have_many_labels(*groups) || are_round(groups->values)) return false;
  return are_scattered(*groups) ? !effects_of(column, input.probe).follow_order()
                                : has_rough_effects(column, input);
}

}  // namespace vnet
