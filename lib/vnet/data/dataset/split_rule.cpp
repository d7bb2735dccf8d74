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

std::size_t SplitRule::part_of(bool is_inherited, double place, bool by_time) const {
  if (!is_inherited || !bars_inherited) {
    if (test.takes(place)) return rounds.empty() ? part::test : part::unused;
    const std::size_t round = first_taker(rounds, place);
    if (round + 1 == rounds.size()) return part::test;
    if (round < rounds.size() && by_time) return part::unused;  // the fold's future
    if (validation.takes(place)) return part::validation;
  }
  return part::first_training + folds.size() - first_taker(folds, place);
}

KnownRows Provenance::all_trained() const {
  return rule.inherited ? trained.with(rule.inherited->rows) : trained;
}

Places Provenance::spared(bool with_validation) const {
  Places own = with_validation
                   ? combined(rule.test, rule.validation,
                              std::max(rule.test.limit, rule.validation.limit), std::logical_or{})
                   : rule.test;
  if (!rule.inherited || rule.inherited->first_rows == 0) return own;
  const Places& earlier = rule.inherited->spared;
  return combined(own, earlier, std::min(own.limit, earlier.limit), std::logical_and{});
}

bool Provenance::keeps_places(const FileMarker& file, const SplitSpec& split) const {
  if (rule.duplicates != Duplicates::one_by_one || split.by != SplitSpec::By::chance) return true;
  return !trained.files.empty() && file.starts_exactly_with(trained.files.front());
}

std::size_t Provenance::first_rows_of(const FileMarker& file, bool is_own) const {
  if (!rule.has_events) return SIZE_MAX;
  const std::vector<FileMark> files = all_trained().files;
  if (is_own && (files.empty() || !file.starts_with(files.front()))) return SIZE_MAX;
  std::size_t rows = 0;
  for (const FileMark& known : files)
    rows = std::max(rows, file.starts_with(known) ? known.rows : 0);
  return rows;
}

std::uint64_t Placer::key_of(std::uint64_t fingerprint, std::span<const double> truth) {
  if (duplicates_ == Duplicates::together) return fingerprint;
  const std::uint64_t key = duplicates_ == Duplicates::one_by_one
                                ? fingerprint
                                : Digest().add_values(truth).value() ^ fingerprint;
  return duplicates_ == Duplicates::by_target
             ? key
             : derive_seed(key, SeedUse::split, occurrences_[key]++);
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
      places[row] = -time_at(*column, row);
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
                                          std::span<RowFacts> facts) {
  places_ = placer_.places(table, truth, facts);
  std::vector<std::size_t> parts(table.rows, part::unused);
  for (std::size_t row = 0; row < table.rows; ++row) {
    const double place = places_[row];
    if (std::isnan(place)) continue;
    const bool is_inherited = rule_.inherited && rule_.inherited->may_include(facts[row], place);
    parts[row] = rule_.part_of(is_inherited, place, by_time_);
    facts[row].is_inherited = is_inherited ? 1 : 0;
    if (!by_time_) facts[row].cluster = static_cast<std::uint64_t>(place) % cluster_count;
  }
  return parts;
}

}  // namespace vnet
