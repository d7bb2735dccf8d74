#include "vnet/data/dataset/splitter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>

#include "vnet/core/random.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/dataset/duplicates.hpp"
#include "vnet/data/dataset/row_groups.hpp"

namespace vnet {
namespace {

bool is_by_time(const Splitting& splitting) {
  return splitting.data.split.by == SplitSpec::By::time;
}

// Runs without a seed of the user's must hold out the same rows, or their models could not be
// compared.
std::uint64_t salt_of(std::uint64_t seed) {
  return seed >= first_fresh_seed && seed >> 32 == 0 ? 0 : seed;
}

void note_missing_groups(const Splitting& splitting, const RowList& rows, Notes& notes) {
  const SplitSpec& split = splitting.data.split;
  if (!split.has_keys()) return;
  const Column& column = *splitting.table.with_role(Role::split).front();
  const auto gaps = static_cast<std::size_t>(
      std::ranges::count_if(rows, [&](std::uint32_t row) { return column.is_missing(row); }));
  if (gaps == 0) return;
  notes.caveat(
      {Topic::held_out_rows, column.name},
      fmt::format(
          "the {} {} is missing in {} of {}, so each of those is held out or trained on by itself",
          SplitSpec::names(split.by), quote(column.name), with_commas(gaps),
          counted(rows.size(), "row")));
}

// Takes the first `count` of `parts` equal parts.
std::optional<std::vector<SplitKeySet>> take_folds(RowGroups& pool, std::size_t count,
                                                   std::size_t parts, bool by_time) {
  std::vector<SplitKeySet> sets;
  for (std::size_t left = parts; left > parts - count; --left) {
    std::optional<SplitKeySet> split_keys =
        take_groups(pool, rows_in(pool) / static_cast<double>(left), left - 1, by_time);
    if (!split_keys) return std::nullopt;
    sets.push_back(std::move(*split_keys));
  }
  return sets;
}

}  // namespace

Splitter::Splitter(const Splitting& splitting, RowList rows, std::span<const RowFacts> facts,
                   std::optional<Fold> fold, const std::optional<Parent>& parent, Notes& notes)
    : rows_(std::move(rows)) {
  const auto [duplicates, has_events] = judge_duplicates(splitting, rows_, facts);
  rule_ = {.salt = salt_of(splitting.seed), .duplicates = duplicates, .has_events = has_events};
  if (parent) inherit(*parent, splitting, facts);
  note_missing_groups(splitting, rows_, notes);
  split_keys_ =
      SplitKeyMaker(splitting.data, rule_).split_keys(splitting.table, splitting.truth, facts);
  const RowList free_rows = rows_to_assign(splitting, facts, fold, notes);
  assign_shares(splitting, free_rows, fold);
  for (const std::uint32_t row : rows_) {
    const bool is_excluded =
        rule_.excludes_inherited && !std::ranges::binary_search(free_rows, row);
    split_.add(row, rule_.part_of(is_excluded, split_keys_[row], is_by_time(splitting)));
  }
}

// Takes over the parent's salt if it can, so that the rows that the parent held out are known.
void Splitter::inherit(const Parent& parent, const Splitting& splitting,
                       std::span<const RowFacts> facts) {
  const Provenance& earlier = parent.provenance;
  const SplitRule& rule = earlier.rule;
  SeenRows& seen = rule_.inherited.emplace(SeenRows{earlier.all_trained()});
  FileDigester file(seen.rows.files);
  file.add(splitting.truth, facts);
  // A sample does not show which file it is of.
  if (!splitting.table.subsample) seen.first_rows = earlier.first_rows_of(file, false);
  const bool hashes_targets =
      rule.duplicates == Duplicates::by_target || rule.duplicates == Duplicates::apart;
  if (!parent.split.assigns_like(splitting.data.split) || hashes_targets) return;
  rule_.salt = rule.salt;
  rule_.duplicates = rule.duplicates;
  rule_.has_events = rule.has_events;
  parent_folds_ = rule.folds;
  if (!earlier.keeps_split_keys(file, parent.split)) return;
  seen.unseen_keys = earlier.unseen_keys(true);
  if (parent.members > 1 && (!rule.inherited || rule.keeps_folds))
    members_with_clean_folds_ = parent.members;
}

// The rows that the parent may have trained on are never held out.
RowList Splitter::rows_to_assign(const Splitting& splitting, std::span<const RowFacts> facts,
                                 std::optional<Fold> fold, Notes& notes) {
  if (!rule_.inherited) return rows_;
  const SeenRows& inherited = *rule_.inherited;
  RowList unseen;
  double met = 0;
  for (const std::uint32_t row : rows_) {
    if (!inherited.may_include(facts[row], split_keys_[row])) {
      unseen.push_back(row);
    } else if (inherited.rows.contains(facts[row].fingerprint)) {
      ++met;
    }
  }
  meets_parent_ = is_beyond_chance(met, static_cast<double>(rows_.size()), inherited.rows);
  const double share = splitting.data.test.share + splitting.data.validation.share;
  if ((share == 0 && !fold) || unseen.size() == rows_.size()) return rows_;

  const std::string finding = fmt::format("only {} of {} are surely new to the model of init_from",
                                          with_commas(unseen.size()), counted(rows_.size(), "row"));
  if (group_rows(splitting, unseen, split_keys_).size() < (fold ? 2 * fold->count + 4 : 4))
    throw Error(Failure::usage, finding + ", too few to hold any out",
                "add new rows, give data.test a file of them, or train that model with the same "
                "data.test and data.validation");
  if (static_cast<double>(unseen.size()) <
      0.9 * (fold ? 1 : share) * static_cast<double>(rows_.size()))
    notes.caveat({Topic::held_out_rows}, finding + ", and no other is held out");
  rule_.excludes_inherited = true;
  return unseen;
}

void Splitter::assign_shares(const Splitting& splitting, const RowList& free_rows,
                             std::optional<Fold> fold) {
  const DataSpec& data = splitting.data;
  if (data.test.share == 0 && data.validation.share == 0 && !fold) return;
  const bool by_time = is_by_time(splitting);
  RowGroups pool = group_rows(splitting, free_rows, split_keys_);
  const auto excluded = static_cast<double>(rows_.size() - free_rows.size());

  // `later` is the share that the pool must serve after this one.
  const auto hold_out = [&](double share, double later, double of_rows, const char* key) {
    if (share == 0) return SplitKeySet{};
    const double wanted = std::min(share * of_rows, rows_in(pool) * share / (share + later));
    if (auto split_keys = take_groups(pool, wanted, excluded == 0 || later > 0 ? 1 : 0, by_time))
      return *split_keys;
    throw too_few_for_share(splitting, rows_.size(), share, key);
  };
  auto rows = static_cast<double>(rows_.size());
  rule_.test =
      hold_out(data.test.share,
               data.validation.share + (fold ? 1 - data.test.share - data.validation.share : 0),
               rows, "data.test");

  if (fold) {
    // The earliest rows have nothing before them, so they are never a fold.
    const std::size_t parts = fold->count + (by_time ? 1 : 0);
    RowGroups rest = pool;
    const auto rounds = take_folds(rest, fold->count - fold->index, parts, by_time);
    if (!rounds)
      throw too_few_for_folds(splitting, static_cast<std::size_t>(rows_in(pool)), parts, "--folds",
                              "lower --folds");
    rule_.rounds = *rounds;
    std::erase_if(pool, [&](const RowGroup& group) {
      const auto round = std::ranges::find_if(rule_.rounds, [&](const SplitKeySet& split_keys) {
        return split_keys.contains(group.split_key);
      });
      return by_time ? round != rule_.rounds.end() : round == rule_.rounds.end() - 1;
    });
    rows = rows_in(pool) + excluded;
  }
  rule_.validation = hold_out(data.validation.share, 0, rows, "data.validation");
}

std::size_t Splitter::training_groups(const Splitting& splitting) const {
  return group_rows(splitting, split_.train, split_keys_).size();
}

SplitRule Splitter::rule_with_folds(const Splitting& splitting, std::size_t count,
                                    std::size_t members) const {
  const bool for_members = members > 1;
  SplitRule rule = rule_;
  if (count == 1) return rule;
  RowGroups pool = group_rows(splitting, split_.train, split_keys_);

  // A member goes on from the parent's member, so it must keep that one's fold.
  if (parent_folds_.size() + 1 == count) {
    const SplitRule folds{.folds = parent_folds_};
    std::set<std::size_t> filled;
    for (const RowGroup& group : pool) filled.insert(folds.part_of(false, group.split_key, false));
    rule.folds = parent_folds_;
    rule.keeps_folds = filled.size() == count && members == members_with_clean_folds_;
    if (filled.size() == count) return rule;
  }
  const auto folds = take_folds(pool, count - 1, count, is_by_time(splitting));
  if (!folds)
    throw too_few_for_folds(
        splitting, split_.train.size(), count, for_members ? "ensemble" : "text and statistics",
        for_members ? "set ensemble to 1" : "leave out data.text and data.statistics");
  rule.folds = *folds;
  return rule;
}

}  // namespace vnet
