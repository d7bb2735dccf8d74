#include "vnet/data/dataset/split_rule.hpp"

#include <cmath>

#include "vnet/core/digest.hpp"
#include "vnet/core/random.hpp"
#include "vnet/data/dataset/dataset.hpp"

namespace vnet {
namespace {

// Returns the keys for which `both(a contains it, b contains it)` is true.
template <class Both>
SplitKeySet combined(const SplitKeySet& a, const SplitKeySet& b, double limit, const Both& both) {
  SplitKeySet split_keys{limit};
  std::ranges::set_union(a.exceptions, b.exceptions, std::back_inserter(split_keys.exceptions));
  std::erase_if(split_keys.exceptions, [&](double split_key) {
    return both(a.contains(split_key), b.contains(split_key)) == (split_key < limit);
  });
  return split_keys;
}

std::size_t first_containing(std::span<const SplitKeySet> sets, double split_key) {
  return static_cast<std::size_t>(
      std::ranges::find_if(
          sets, [&](const SplitKeySet& split_keys) { return split_keys.contains(split_key); }) -
      sets.begin());
}

}  // namespace

std::size_t SplitRule::part_of(bool is_inherited, double split_key, bool by_time) const {
  if (!is_inherited || !excludes_inherited) {
    if (test.contains(split_key)) return rounds.empty() ? part::test : part::unused;
    const std::size_t round = first_containing(rounds, split_key);
    if (round + 1 == rounds.size()) return part::test;
    if (round < rounds.size() && by_time) return part::unused;  // It lies in the fold's future.
    if (validation.contains(split_key)) return part::validation;
  }
  return part::first_training + folds.size() - first_containing(folds, split_key);
}

KnownRows Provenance::all_trained() const {
  return rule.inherited ? trained.with(rule.inherited->rows) : trained;
}

SplitKeySet Provenance::unseen_keys(bool with_validation) const {
  SplitKeySet own = with_validation ? combined(rule.test, rule.validation,
                                               std::max(rule.test.limit, rule.validation.limit),
                                               std::logical_or{})
                                    : rule.test;
  if (!rule.inherited || rule.inherited->first_rows == 0) return own;
  const SplitKeySet& earlier = rule.inherited->unseen_keys;
  return combined(own, earlier, std::min(own.limit, earlier.limit), std::logical_and{});
}

bool Provenance::keeps_split_keys(const FileDigester& file, const SplitSpec& split) const {
  if (rule.duplicates != Duplicates::one_by_one || split.by != SplitSpec::By::chance) return true;
  return !trained.files.empty() && file.starts_exactly_with(trained.files.front());
}

std::size_t Provenance::first_rows_of(const FileDigester& file, bool is_own) const {
  if (!rule.has_events) return SIZE_MAX;
  const std::vector<FileDigest> files = all_trained().files;
  if (is_own && (files.empty() || !file.starts_with(files.front()))) return SIZE_MAX;
  std::size_t rows = 0;
  for (const FileDigest& known : files)
    rows = std::max(rows, file.starts_with(known) ? known.rows : 0);
  return rows;
}

std::uint64_t SplitKeyMaker::key_of(std::uint64_t fingerprint, std::span<const double> truth) {
  if (duplicates_ == Duplicates::together) return fingerprint;
  const std::uint64_t key = duplicates_ == Duplicates::one_by_one
                                ? fingerprint
                                : Digest().add_values(truth).value() ^ fingerprint;
  return duplicates_ == Duplicates::by_target
             ? key
             : derive_seed(key, SeedUse::split, occurrences_[key]++);
}

std::vector<double> SplitKeyMaker::split_keys(const Table& table, const Truth& truth,
                                              std::span<const RowFacts> facts) {
  const Column* const column =
      by_ == SplitSpec::By::chance ? nullptr : table.with_role(Role::split).front();
  const bool by_time = by_ == SplitSpec::By::time;
  const std::vector<std::uint64_t> groups = column != nullptr && !by_time
                                                ? hash_texts(*column, case_sensitive_)
                                                : std::vector<std::uint64_t>();
  const std::vector<double> times = by_time ? times_to_split_by(table) : std::vector<double>();
  std::vector<double> split_keys(table.rows, missing_value);
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (!has_targets(truth, row)) continue;
    if (column != nullptr && by_time) {
      split_keys[row] = -times[row];
      continue;
    }
    const std::uint64_t group = column != nullptr ? groups[column->cells[row].index()] : 0;
    const std::uint64_t key =
        group != 0 ? group : key_of(facts[row].fingerprint, row_of(truth, row));
    split_keys[row] =
        static_cast<double>(derive_seed(salt_, SeedUse::split, key) >> (64 - fingerprint_bits));
  }
  return split_keys;
}

std::vector<std::size_t> Router::parts_of(const Table& table, const Truth& truth,
                                          std::span<RowFacts> facts) {
  split_keys_ = key_maker_.split_keys(table, truth, facts);
  std::vector<std::size_t> parts(table.rows, part::unused);
  for (std::size_t row = 0; row < table.rows; ++row) {
    const double split_key = split_keys_[row];
    if (std::isnan(split_key)) continue;
    const bool is_inherited =
        rule_.inherited && rule_.inherited->may_include(facts[row], split_key);
    parts[row] = rule_.part_of(is_inherited, split_key, by_time_);
    facts[row].is_inherited = is_inherited ? 1 : 0;
    if (!by_time_) facts[row].cluster = static_cast<std::uint64_t>(split_key) % cluster_count;
  }
  return parts;
}

}  // namespace vnet
