#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "vnet/data/schema/predicates.hpp"
#include "vnet/data/table/codes.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

// Up to so many values get a bin each anyway, so their order costs the network nothing.
constexpr std::size_t most_grades = 20;
// From here on, measurements hardly ever repeat.
constexpr double large_number = 10'000;

// Spares most columns the rest: a measurement has fractions, and a count or an amount is often 0.
bool may_be_codes(const Column& column) {
  constexpr std::size_t glances = 128;
  const std::size_t rows = column.cells.size();
  std::size_t present = 0;
  std::size_t zeros = 0;
  double highest = 0;
  for (std::size_t row = 0; row < rows; row += rows / glances + 1) {
    const double value = column.value(row);
    if (std::isnan(value)) continue;
    if (value != std::floor(value) || value < 0) return false;
    ++present;
    if (value == 0) ++zeros;
    highest = std::max(highest, value);
  }
  return present == 0 || (highest >= most_grades && 4 * zeros < present);
}

// Some rows, grouped by a column's whole numbers.
struct ValueGroups {
  std::vector<double> values;  // rising
  std::vector<double> counts;
  std::vector<int> of_row;  // -1 for a gap
};

std::optional<ValueGroups> group_by_value(const Column& column, const RowList& rows) {
  // Most columns have only small numbers, which need no hashing.
  std::vector<int> small(static_cast<std::size_t>(large_number), -1);
  std::unordered_map<double, int> large;
  const auto slot_of = [&](double value) -> int& {
    return value < large_number ? small[static_cast<std::size_t>(value)]
                                : large.try_emplace(value, -1).first->second;
  };
  ValueGroups groups;
  groups.of_row.reserve(rows.size());
  for (const std::uint32_t row : rows) {
    const double value = column.value(row);
    if (std::isnan(value)) {
      groups.of_row.push_back(-1);
      continue;
    }
    if (value != std::floor(value) || value < 0) return std::nullopt;
    int& slot = slot_of(value);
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

// A measurement that often repeats a value also has the next one about as often.
bool are_scattered(const ValueGroups& groups) {
  constexpr double least_ratio = 3;
  double repeats = 0;
  double repeats_of_the_next = 1;
  for (std::size_t i = 0; i < groups.values.size(); ++i) {
    repeats += groups.counts[i] - 1;
    if (i > 0 && groups.values[i] == groups.values[i - 1] + 1)
      repeats_of_the_next += std::min(groups.counts[i], groups.counts[i - 1]) - 1;
  }
  return repeats > least_ratio * repeats_of_the_next;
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

  [[nodiscard]] bool follow_order() const {
    return of_neighbours.errors() > 2 && 3 * of_neighbours.mean() > of_value.mean();
  }
  // The larger they are, the fewer values it takes to show that they are no chance.
  [[nodiscard]] bool are_large_and_rough() const {
    const double share = of_value.mean();
    return share > 0.15 && of_value.errors() > (share > 0.5 ? 3 : 4.5) &&
           3 * of_neighbours.mean() < share;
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
  if (column.kind != ColumnKind::number || !may_be_codes(column) ||
      column.has_present_text([](std::string_view) { return true; }))
    return false;
  const Table& table = input.table;
  const Probe& probe = input.probe;
  const std::optional<ValueGroups> groups = group_by_value(column, probe.sample);
  if (!groups || groups->values.size() <= most_grades) return false;
  // What recurs in a sample recurs far more in its table.
  const double present = std::accumulate(groups->counts.begin(), groups->counts.end(), 0.0);
  const double sampled = static_cast<double>(probe.sample.size()) / static_cast<double>(table.rows);
  if (static_cast<double>(groups->values.size()) > present / (1 + std::min(sampled, 1.0)))
    return false;
  if (is_named_like_a_code(column.name)) return true;
  if (are_round(groups->values)) return false;

  const Effects effects = effects_of(column, probe);
  if (effects.follow_order()) return false;
  if (groups->values[groups->values.size() / 2] >= large_number && are_scattered(*groups))
    return true;
  if (!effects.are_large_and_rough()) return false;
  const Probe distinct =
      make_probe(table, input.truth, distinct_rows(table, probe.rows), input.data.task);
  return effects_of(column, distinct).are_large_and_rough();
}

}  // namespace vnet
