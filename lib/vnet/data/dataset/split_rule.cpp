#include "vnet/data/dataset/split_rule.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "vnet/core/digest.hpp"
#include "vnet/core/random.hpp"
#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/truth.hpp"

namespace vnet {
namespace {

// The places that `both(a takes it, b takes it)` is true of.
template <class Both>
Places combined(const Places& a, const Places& b, double limit, const Both& both) {
  Places places{limit};
  std::ranges::set_union(a.exceptions, b.exceptions, std::back_inserter(places.exceptions));
  std::erase_if(places.exceptions, [&](double place) {
    return both(a.takes(place), b.takes(place)) == (place < limit);
  });
  return places;
}

std::size_t first_taker(std::span<const Places> sets, double place) {
  return static_cast<std::size_t>(
      std::ranges::find_if(sets, [&](const Places& places) { return places.takes(place); }) -
      sets.begin());
}

}  // namespace

std::size_t SplitRule::part_of(std::uint64_t fingerprint, double place, bool by_time) const {
  if (!bars(fingerprint, place)) {
    if (test.takes(place)) return rounds.empty() ? part::test : part::unused;
    const std::size_t round = first_taker(rounds, place);
    if (round + 1 == rounds.size()) return part::test;
    if (round < rounds.size() && by_time) return part::unused;  // the fold's future
    if (validation.takes(place)) return part::validation;
  }
  return part::first_training + folds.size() - first_taker(folds, place);
}

SeenRows Provenance::seen() const {
  const Places own = combined(rule.test, rule.validation,
                              std::max(rule.test.limit, rule.validation.limit), std::logical_or{});
  if (!rule.inherited) return {trained, own};
  const auto& [rows, spared] = *rule.inherited;
  return {trained.with(rows.lowest()),
          combined(own, spared, std::min(own.limit, spared.limit), std::logical_and{})};
}

std::uint64_t Placer::key_of(std::uint64_t fingerprint, std::span<const double> truth) {
  if (duplicates_ == Duplicates::together) return fingerprint;
  const std::uint64_t key = Digest().add_values(truth).value() ^ fingerprint;
  return duplicates_ == Duplicates::apart ? derive_seed(key, SeedUse::split, occurrences_[key]++)
                                          : key;
}

std::vector<double> Placer::places(const Table& table, const Truth& truth,
                                   std::span<const RowFacts> facts) {
  const Column* const column =
      by_ == SplitSpec::By::chance ? nullptr : table.with_role(Role::split).front();
  const bool by_time = by_ == SplitSpec::By::time;
  const std::vector<std::uint64_t> groups = column != nullptr && !by_time
                                                ? hash_texts(*column, case_sensitive_)
                                                : std::vector<std::uint64_t>();
  std::vector<double> places(table.rows, missing_value);
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (!has_targets(truth, row)) continue;
    if (column != nullptr && by_time) {
      places[row] = -time_at(table, *column, row);
      continue;
    }
    const std::uint64_t group = column != nullptr ? groups[column->cells[row].index()] : 0;
    const std::uint64_t key =
        group != 0 ? group : key_of(facts[row].fingerprint, row_of(truth, row));
    places[row] =
        static_cast<double>(derive_seed(salt_, SeedUse::split, key) >> (64 - fingerprint_bits));
  }
  return places;
}

std::vector<std::size_t> Router::parts_of(const Table& table, const Truth& truth,
                                          std::span<RowFacts> facts, const Places& spared) {
  const std::vector<double> places = placer_.places(table, truth, facts);
  std::vector<std::size_t> parts(table.rows, part::unused);
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (std::isnan(places[row])) continue;
    parts[row] = rule_.part_of(facts[row].fingerprint, places[row], by_time_);
    facts[row].is_spared = spared.takes(places[row]) ? 1 : 0;
    if (!by_time_) facts[row].cluster = static_cast<std::uint64_t>(places[row]) % cluster_count;
  }
  return parts;
}

}  // namespace vnet
