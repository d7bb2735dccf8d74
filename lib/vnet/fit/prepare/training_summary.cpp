#include "vnet/fit/prepare/training_summary.hpp"

#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "vnet/core/random.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/model/metrics/tally.hpp"

namespace vnet {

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

    observed.clear();
    append_observed(*targets_, row_of(data.truth, row), observed);
    for (std::size_t i = 0; i < equal_.size(); ++i) {
      const double actual = actual_output(*targets_, observed, i);
      if (std::isnan(actual)) continue;
      equal_[i] = {equal_[i].sum + actual, equal_[i].weight + 1};
      weighted_[i] = {weighted_[i].sum + weight * actual, weighted_[i].weight + weight};
    }
  }
}

Naive TrainingSummary::naive() const {
  const auto values_of = [](const std::vector<Mean>& means) {
    std::vector<double> values;
    for (const auto& [sum, weight] : means) {
      if (weight <= 0) return std::vector<double>();
      values.push_back(sum / weight);
    }
    return values;
  };
  return {values_of(equal_), values_of(weighted_)};
}

}  // namespace vnet
