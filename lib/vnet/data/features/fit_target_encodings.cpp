#include "vnet/data/features/fit_target_encodings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "vnet/core/array.hpp"
#include "vnet/core/parallel.hpp"
#include "vnet/data/features/encoder.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {
namespace {

// A category's mean is smoothed towards the overall mean, which counts as so many rows.
constexpr float prior_rows = 1;

// The sums of each key's rows, by group.
class GroupSums {
 public:
  GroupSums(const FeatureTuple& features, const Codes& codes, const Supervision& supervision)
      : sets_(supervision.sets), signals_(supervision.signals.shape(1)) {
    for (std::size_t row = 0; row < supervision.rows.size(); ++row) {
      const std::int64_t key = TargetMeans::key_of(
          codes[features.front()][row], features.size() > 1 ? codes[features.back()][row] : 0);
      const std::uint32_t entry = entries_.try_emplace(key, entries_.size()).first->second;
      entry_of_row_.push_back(entry);
      sums_.resize(entries_.size() * stride());
      rows_.resize(entries_.size());
      if (key < 0) continue;
      const std::size_t group = supervision.groups[row];
      const float weight = supervision.weights[row];
      for (std::size_t i = 0; i < signals_; ++i)
        sums_[entry * stride() + i][group] += weight * supervision.signals(row, i);
      sums_[entry * stride() + signals_][group] += weight;
      for (std::size_t set = 0; set < cross_sets && weight > 0; ++set)
        rows_[entry][set] += sets_.holding(group)[set];
    }
    for (std::size_t group = 0; group < cross_groups; ++group) {
      for (std::size_t set = 0; set < cross_sets; ++set)
        shares_[set] += sets_.holding(group)[set] / cross_groups;
    }
  }

  [[nodiscard]] const std::unordered_map<std::int64_t, std::uint32_t>& entries() const {
    return entries_;
  }
  [[nodiscard]] std::size_t stride() const { return signals_ + 1; }

  [[nodiscard]] bool has_several_rows(std::uint32_t entry) const {
    return rows_[entry][CrossSets::whole] > 1;
  }

  /// The means, and then the count as it would be in all groups.
  void inputs(std::uint32_t entry, std::span<BySet> inputs) const {
    for (std::size_t i = 0; i < stride(); ++i) {
      inputs[i] = {};
      for (std::size_t group = 0; group < cross_groups; ++group) {
        for (std::size_t set = 0; set < cross_sets; ++set)
          inputs[i][set] += sums_[entry * stride() + i][group] * sets_.holding(group)[set];
      }
    }
    for (std::size_t set = 0; set < cross_sets; ++set) {
      // The mean of one row would be that row's target.
      for (std::size_t i = 0; i < stride() && rows_[entry][set] < 2; ++i) inputs[i][set] = 0;
      float& count = inputs[signals_][set];
      for (std::size_t i = 0; i < signals_; ++i) inputs[i][set] /= count + prior_rows;
      count = count > 0 ? log_count(count / shares_[set]) : 0;
    }
  }

  /// The mean of a row's key in the other groups, smoothed more than the inputs are.
  [[nodiscard]] float cautious_mean(std::size_t row, std::size_t own_group,
                                    std::size_t signal) const {
    const auto others = [&](std::size_t i) {
      const auto& sums = sums_[entry_of_row_[row] * stride() + i];
      return std::accumulate(sums.begin(), sums.end(), -sums[own_group]);
    };
    return others(signal) / (others(signals_) + 5 * prior_rows);
  }

 private:
  CrossSets sets_;
  std::size_t signals_;
  std::unordered_map<std::int64_t, std::uint32_t> entries_;
  std::vector<std::uint32_t> entry_of_row_;
  std::vector<std::array<float, cross_groups>> sums_;
  std::vector<BySet> rows_;  // Each entry has so many rows in each set.
  BySet shares_{};           // Each set has this share of the groups.
};

class EncodingCrossFit final : public CrossFit {
 public:
  EncodingCrossFit(FeatureTuple features, GroupSums sums)
      : features_(std::move(features)), sums_(std::move(sums)) {}

  void encode(const Table& table, const RowList& rows, const Encoder& encoder,
              const Take& take) const override {
    const std::vector<const Column*> columns = table.with_role(Role::feature);
    Codes codes;
    for (const std::size_t feature : features_)
      codes.push_back(encoder.codes_of(feature, *columns[feature], rows));
    std::vector<BySet> inputs(sums_.stride());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto found = sums_.entries().find(
          TargetMeans::key_of(codes.front()[i], codes.size() > 1 ? codes.back()[i] : 0));
      std::ranges::fill(inputs, BySet{});
      if (found != sums_.entries().end()) sums_.inputs(found->second, inputs);
      take(rows[i], inputs);
    }
  }

 private:
  FeatureTuple features_;
  GroupSums sums_;
};

// How well the signals' out-of-group means agree with them, in standard errors.
double evidence_for(const FeatureTuple& features, const Codes& codes,
                    const Supervision& supervision) {
  const Array& signals = supervision.signals;
  const GroupSums sums(features, codes, supervision);
  double sum = 0;
  double squares = 0;
  for (std::size_t row = 0; row < supervision.rows.size(); ++row) {
    double product = 0;
    for (std::size_t i = 0; i < signals.shape(1); ++i)
      product += supervision.weights[row] * signals(row, i) *
                 sums.cautious_mean(row, supervision.groups[row], i);
    sum += product;
    squares += product * product;
  }
  // Each product of two rows is in the sum twice.
  return squares > 0 ? sum / std::sqrt(2 * squares) : 0;
}

}  // namespace

std::vector<FeatureTuple> choose_target_encodings(std::span<const Feature> features,
                                                  const Codes& codes,
                                                  const Supervision& supervision,
                                                  std::size_t threads) {
  constexpr std::size_t fewest_categories = 12;
  constexpr std::size_t most_paired_columns = 12;
  constexpr std::size_t most_inputs = 100;
  constexpr double least_evidence = 3;
  FeatureTuple columns;
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (features[i].codes() >= fewest_categories) columns.push_back(i);
  }
  std::vector<FeatureTuple> chosen;
  for (const std::size_t column : columns) chosen.push_back({column});

  std::ranges::stable_sort(columns, std::greater{},
                           [&](std::size_t i) { return features[i].codes(); });
  columns.resize(std::min(columns.size(), most_paired_columns));
  std::vector<std::pair<double, FeatureTuple>> pairs;
  for (std::size_t a = 0; a < columns.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) pairs.emplace_back(0, FeatureTuple{columns[a], columns[b]});
  }
  parallel_for(threads, pairs.size(), [&](std::size_t i, std::size_t) {
    pairs[i].first = evidence_for(pairs[i].second, codes, supervision);
  });
  std::ranges::sort(pairs, std::greater{});
  pairs.resize(std::min(pairs.size(), most_inputs / (supervision.signals.shape(1) + 1)));
  for (const auto& [evidence, pair] : pairs) {
    if (evidence >= least_evidence) chosen.push_back(pair);
  }
  return chosen;
}

FittedEncoding fit_target_encoding(const FeatureTuple& features, const Codes& codes,
                                   const Supervision& supervision) {
  GroupSums sums(features, codes, supervision);
  std::vector<std::pair<std::int64_t, std::uint32_t>> entries(sums.entries().begin(),
                                                              sums.entries().end());
  std::ranges::sort(entries);
  const std::uint32_t any_entry = entries.front().second;
  std::erase_if(entries, [&](const auto& entry) { return !sums.has_several_rows(entry.second); });
  if (entries.empty()) entries.emplace_back(0, any_entry);  // A tensor cannot be empty.
  Array table = Array::from_shape({entries.size(), 2 + sums.stride()});
  std::vector<BySet> inputs(sums.stride());
  for (std::size_t row = 0; row < entries.size(); ++row) {
    const std::int64_t key = entries[row].first;
    const auto [first, second] = std::div(key, TargetMeans::key_stride);
    table(row, 0) = static_cast<float>(first);
    table(row, 1) = static_cast<float>(second);
    sums.inputs(entries[row].second, inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i) table(row, 2 + i) = inputs[i][CrossSets::whole];
  }
  return {{features, std::make_shared<TargetMeans>(std::move(table))},
          std::make_shared<EncodingCrossFit>(features, std::move(sums))};
}

}  // namespace vnet
