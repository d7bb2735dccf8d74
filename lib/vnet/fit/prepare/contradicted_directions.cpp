#include "vnet/fit/prepare/contradicted_directions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "vnet/core/random.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/features/encoder.hpp"
#include "vnet/model/metrics/tally.hpp"

// A column can go against the target only because of another: a higher price may lower the demand,
// and yet the dear shops sell most. So its rank correlation with the target is taken
// twice: as it is, and after an additive model of the strongest other columns is removed from both.
namespace vnet {
namespace {

using Numbers = std::vector<double>;

// Each value's place in their order, from 0 to 1. Equal values share one, and a gap is in the
// middle.
Numbers midranks(const Numbers& values) {
  RowList order = all_rows(values.size());
  std::erase_if(order, [&](std::uint32_t i) { return std::isnan(values[i]); });
  std::ranges::sort(order, {}, [&](std::uint32_t i) { return values[i]; });
  Numbers ranks(values.size(), 0.5);
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    while (end < order.size() && values[order[end]] == values[order[first]]) ++end;
    for (std::size_t i = first; i < end; ++i)
      ranks[order[i]] = static_cast<double>(first + end) / static_cast<double>(2 * order.size());
  }
  return ranks;
}

// The weighted sums behind a straight line through some points.
struct LineFit {
  double weight = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;

  void add(double at, double value, double by) {
    *this = {weight + by,       x + by * at,          y + by * value,
             xx + by * at * at, xy + by * at * value, yy + by * value * value};
  }
  [[nodiscard]] double x_variance() const { return xx / weight - x * x / (weight * weight); }
  [[nodiscard]] double y_variance() const { return yy / weight - y * y / (weight * weight); }
  [[nodiscard]] double covariance() const { return xy / weight - x * y / (weight * weight); }
  [[nodiscard]] double at(double place) const {
    constexpr double no_spread = 1e-9;
    const double slope = x_variance() > no_spread ? covariance() / x_variance() : 0;
    return y / weight + slope * (place - x / weight);
  }
};

// A column as a term of an additive model: a line in each bin of a number, or a mean for each
// level.
struct AdditiveTerm {
  std::size_t feature;
  std::size_t bin_count;
  std::vector<std::size_t> bins{};
  Numbers ranks{};
  double strength = 0;

  void remove_from(Numbers& values, const Numbers& weights) const {
    std::vector<LineFit> lines(bin_count);
    for (std::size_t i = 0; i < values.size(); ++i)
      lines[bins[i]].add(ranks[i], values[i], weights[i]);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] -= lines[bins[i]].at(ranks[i]);
  }
};

// Tells how one target moves with a column, on rows that have that target and a weight.
class TrendCheck {
 public:
  TrendCheck(const Encoder& encoder, const Table& table, const Partition& partition,
             std::size_t target)
      : encoder_(encoder), columns_(table.with_role(Role::feature)) {
    constexpr std::size_t most_cells = 4'000'000;
    const Targets& targets = encoder.preprocessing().targets;
    rows_ =
        rows_having(partition.truth, targets.positive_class() ? 0 : target, partition.split.train);
    std::erase_if(rows_, [&](std::uint32_t row) { return partition.facts[row].weight <= 0; });
    rows_ = even_sample(rows_, std::clamp<std::size_t>(most_cells / columns_.size(), 500, 20'000));
    double sum = 0;
    double squares = 0;
    for (const std::uint32_t row : rows_) {
      const float given = partition.facts[row].weight;
      sum += weights_.emplace_back(std::isnan(given) ? 1 : given);
      squares += weights_.back() * weights_.back();
      Numbers observed;
      append_observed(targets, row_of(partition.truth, row), observed);
      target_.push_back(actual_output(targets, observed, target));
    }
    effective_rows_ = sum * sum / squares;
    target_ = midranks(target_);
    choose_strongest();
  }

  [[nodiscard]] bool contradicts(std::size_t feature, Direction direction) const {
    constexpr double clear = 0.15;
    constexpr double clear_among_others_alone = 0.4;
    constexpr int sweeps = 3;
    Numbers column = term_of(feature).ranks;
    Numbers target = target_;
    const double alone = opposition(column, target, direction, effective_rows_);
    double freedom = effective_rows_;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (const AdditiveTerm& other : strongest_) {
        if (other.feature == feature) continue;
        other.remove_from(column, weights_);
        other.remove_from(target, weights_);
        if (sweep == 0) freedom -= 2 * static_cast<double>(other.bin_count);
      }
    }
    return opposition(column, target, direction, freedom) >
           (alone > clear ? 0 : clear_among_others_alone);
  }

 private:
  [[nodiscard]] LineFit line_of(const Numbers& x, const Numbers& y) const {
    LineFit line;
    for (std::size_t i = 0; i < x.size(); ++i) line.add(x[i], y[i], weights_[i]);
    return line;
  }

  // The correlation against the direction, or 0 if chance could give it. It is a share of the most
  // that the target's ties allow, so that for two classes it is the Gini coefficient.
  [[nodiscard]] double opposition(const Numbers& column, const Numbers& target, Direction direction,
                                  double freedom) const {
    constexpr double no_spread = 1e-5;
    const LineFit line = line_of(column, target);
    if (!(line.x_variance() > no_spread && line.y_variance() > no_spread && freedom > 0)) return 0;
    const double against =
        -sign_of(direction) * line.covariance() / std::sqrt(line.x_variance() * line.y_variance());
    if (against * std::sqrt(freedom) < beyond_chance) return 0;
    return against / std::sqrt(12 * line_of(target_, target_).y_variance());
  }

  [[nodiscard]] AdditiveTerm term_of(std::size_t index) const {
    const Feature& feature = encoder_.preprocessing().features[index];
    const Numbers values = encoder_.values_of(index, *columns_[index], rows_);
    if (feature.is_categorical()) {
      AdditiveTerm term{index, feature.codes() + 1, {}, Numbers(values.size())};
      for (const double code : values) term.bins.push_back(static_cast<std::size_t>(code + 1));
      return term;
    }
    AdditiveTerm term{
        index, std::clamp<std::size_t>(rows_.size() / 200, 1, 8), {}, midranks(values)};
    for (const double rank : term.ranks)
      term.bins.push_back(static_cast<std::size_t>(rank * static_cast<double>(term.bin_count)));
    return term;
  }

  void choose_strongest() {
    constexpr std::size_t rows_for_a_bin = 20;
    const std::size_t most = std::min<std::size_t>(rows_.size() / rows_for_a_bin, 16);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      AdditiveTerm term = term_of(i);
      if (term.bin_count * rows_for_a_bin > rows_.size()) continue;
      Numbers rest = target_;
      term.remove_from(rest, weights_);
      term.strength = -line_of(rest, rest).y_variance() /
                      (1 - static_cast<double>(term.bin_count) / static_cast<double>(rows_.size()));
      const auto place = std::ranges::upper_bound(strongest_, term.strength, std::greater{},
                                                  &AdditiveTerm::strength);
      strongest_.insert(place, std::move(term));
      if (strongest_.size() > most) strongest_.pop_back();
    }
  }

  const Encoder& encoder_;
  std::vector<const Column*> columns_;
  RowList rows_;
  Numbers weights_, target_;
  double effective_rows_ = 0;
  std::vector<AdditiveTerm> strongest_;
};

Error contradiction(const Feature& feature, const Targets& targets, std::size_t output) {
  const bool rises = feature.direction == Direction::increasing;
  return {Failure::usage,
          fmt::format("data.monotone calls {} {}, but in the training rows {}{} clearly {} with it",
                      quote(feature.name), direction_names(feature.direction),
                      targets.classes.empty() ? "" : "the chance of ",
                      quote(targets.output_names()[output]), rises ? "falls" : "rises"),
          fmt::format(R"(turn the direction round{}; to keep it whatever the rows say, write )"
                      R"({{"direction": "{}", "force": true}})",
                      targets.positive_class() ? ", or name the other class in data.positive" : "",
                      direction_names(feature.direction))};
}

}  // namespace

void refuse_contradicted_directions(const Preprocessing& preprocessing, const Table& table,
                                    const Partition& partition, const Constraints& constraints) {
  constexpr std::size_t most_targets = 16;
  const std::vector<Feature>& features = preprocessing.features;
  std::vector<std::size_t> checked;
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (features[i].direction != Direction::free &&
        !constraints.directions.at(features[i].position).is_forced)
      checked.push_back(i);
  }
  if (checked.empty()) return;
  const Targets& targets = preprocessing.targets;
  const Encoder encoder(preprocessing);
  for (std::size_t output = 0; output < std::min(targets.point_width(), most_targets); ++output) {
    if (targets.positive_class() && output != targets.positive) continue;
    const TrendCheck check(encoder, table, partition, output);
    for (const std::size_t i : checked) {
      if (check.contradicts(i, features[i].direction))
        throw contradiction(features[i], targets, output);
    }
  }
}

}  // namespace vnet
