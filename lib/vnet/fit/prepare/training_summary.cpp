#include "vnet/fit/prepare/training_summary.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "vnet/core/random.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/model/objective/prediction.hpp"

namespace vnet {
namespace {

// The constant with the lowest loss for one output, where the loss's slope is bounded. The slope of
// the sum rises with the constant, so bisection finds it.
double robust_constant(const Targets& targets, const Partition& partition, std::size_t output,
                       Weighing weighing) {
  constexpr std::size_t most_rows = 20'000;
  constexpr int halvings = 50;
  const bool has_levels = !targets.quantiles.empty();
  const std::size_t target = has_levels ? 0 : output;
  const double level =
      has_levels ? targets.quantiles[output > 0 ? output - 1 : central_quantile(targets.quantiles)]
                 : 0.5;
  const double delta = targets.stakes.huber_delta * targets.columns[target].scaling.scale;
  std::vector<double> values, weights;
  for (const std::uint32_t row :
       even_sample(rows_having(partition.truth, target, partition.split.train), most_rows)) {
    values.push_back(targets.transformed(partition.truth(row, target)));
    weights.push_back(weighing == Weighing::equal ? 1 : std::fmax(partition.facts[row].weight, 0));
  }
  double low = std::ranges::min(values);
  double high = std::ranges::max(values);
  for (int step = 0; step < halvings; ++step) {
    const double middle = std::midpoint(low, high);
    double slope = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double error = middle - values[i];
      slope +=
          weights[i] * (targets.stakes.loss == LossKind::huber ? std::clamp(error, -delta, delta)
                                                               : (error > 0 ? 1 : 0) - level);
    }
    (slope > 0 ? high : low) = middle;
  }
  return targets.untransformed(low);
}

}  // namespace

TrainingSummary::TrainingSummary(const Preprocessing& preprocessing, const Partition& partition)
    : targets_(&preprocessing.targets),
      exposure_input_(site_of(preprocessing).offset),
      equal_(targets_->width()),
      weighted_(targets_->width()),
      inputs_(targets_->reconstructs ? preprocessing.width() : 0),
      trained_(std::make_shared<BloomFilter>(partition.training_rows)) {
  constexpr std::array robust{LossKind::mean_absolute_error, LossKind::huber, LossKind::quantile};
  if (targets_->task() != Task::regression ||
      std::ranges::count(robust, targets_->stakes.loss) == 0)
    return;
  Naive& naive = robust_.emplace(Naive{.follows_loss = true});
  for (std::size_t i = 0; i < targets_->width(); ++i) {
    naive.equal.push_back(robust_constant(*targets_, partition, i, Weighing::equal));
    if (!std::isnan(partition.facts.front().weight))
      naive.weighted.push_back(robust_constant(*targets_, partition, i, Weighing::by_weight));
  }
}

void TrainingSummary::add(const Dataset& data, std::span<const std::size_t> parts) {
  file_.add(data.truth, data.facts);
  std::vector<double> observed;
  for (std::size_t row = 0; row < parts.size(); ++row) {
    if (parts[row] == part::unused) continue;
    const RowFacts& facts = data.facts[row];
    digest_ = derive_seed(digest_ ^ facts.fingerprint, SeedUse::split,
                          parts[row] << 32 | std::bit_cast<std::uint32_t>(facts.weight));
    for (const double value : row_of(data.truth, row))
      digest_ = derive_seed(digest_, SeedUse::split, std::bit_cast<std::uint64_t>(value));
    if (!part::trains(parts[row])) continue;
    trained_->add(facts.fingerprint);
    const double weight = facts.weight > 0 ? facts.weight : 0;

    for (std::size_t i = 0; i < inputs_.size(); ++i) inputs_[i].add(data.inputs(row, i));
    const double exposure = exposure_of(data, row, exposure_input_);
    observed.clear();
    append_observed(*targets_, row_of(data.truth, row), observed);
    for (std::size_t i = 0; i < equal_.size(); ++i) {
      const double actual = targets_->transformed(actual_output(*targets_, observed, i));
      if (std::isnan(actual)) continue;
      equal_[i] = {equal_[i].sum + actual, equal_[i].weight + exposure};
      weighted_[i] = {weighted_[i].sum + weight * actual, weighted_[i].weight + weight * exposure};
    }
  }
}

Naive TrainingSummary::naive() const {
  if (robust_) return *robust_;
  if (targets_->reconstructs) {
    // The naive reconstruction is the mean row, whose error is the inputs' variance.
    double error = 0;
    for (const Variance& input : inputs_)
      error += input.value() / static_cast<double>(inputs_.size());
    return {{error}, {error}, true};
  }
  const auto values_of = [&](const std::vector<Mean>& means) {
    std::vector<double> values;
    for (const auto& [sum, weight] : means) {
      if (weight <= 0) return std::vector<double>();
      values.push_back(targets_->untransformed(sum / weight));
    }
    return values;
  };
  return {values_of(equal_), values_of(weighted_), true};
}

}  // namespace vnet
