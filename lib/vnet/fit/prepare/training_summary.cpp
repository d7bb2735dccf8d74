#include "vnet/fit/prepare/training_summary.hpp"

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

Router TrainingSummary::counting(Router router) {
  return [this, router = std::move(router)](const Table& table, Dataset& data) {
    std::vector<std::size_t> parts = router(table, data);
    if (!data.facts.empty()) add(data, parts);
    return parts;
  };
}

void TrainingSummary::add(const Dataset& data, std::span<const std::size_t> parts) {
  std::vector<std::uint64_t> fingerprints;
  std::vector<double> observed;
  for (std::size_t row = 0; row < parts.size(); ++row) {
    if (parts[row] < part::first_training || parts[row] == part::unused) continue;
    const RowFacts& facts = data.facts[row];
    fingerprints.push_back(facts.fingerprint);
    const double weight = facts.weight > 0 ? facts.weight : 0;
    ++rows_;
    weight_ += weight;
    observed.clear();
    objective_->append_observed(row_of(data.truth, row), observed);
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      const double actual = objective_->actual(observed, i);
      sums_[i] += actual;
      weighted_sums_[i] += weight * actual;
    }
  }
  trained_ = trained_.with(fingerprints);
}

Naive TrainingSummary::naive() const {
  const auto means = [](std::vector<double> sums, double total) {
    for (double& sum : sums) sum /= total;
    return total > 0 ? sums : std::vector<double>();
  };
  return {means(sums_, rows_), means(weighted_sums_, weight_)};
}

}  // namespace vnet
