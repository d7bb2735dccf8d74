#include "vnet/data/dataset/row_groups.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "vnet/core/radix_sort.hpp"
#include "vnet/data/targets/truth.hpp"

namespace vnet {
namespace {

using Picks = std::vector<std::size_t>;  // These are indices into the pool.

Picks pick_first(const RowGroups& pool, double owed, std::size_t most) {
  Picks picks;
  for (std::size_t i = 0; i < most && (i == 0 || pool[i].rows <= 2 * owed); ++i) {
    picks.push_back(i);
    owed -= pool[i].rows;
  }
  return picks;
}

// The rarest strata go first, so that the common ones make up for their rounding.
Picks pick_by_strata(const RowGroups& pool, std::vector<Picks> strata, double wanted,
                     std::size_t groups_to_leave) {
  std::erase_if(strata, [](const Picks& groups) { return groups.empty(); });
  std::ranges::stable_sort(strata, {}, &Picks::size);
  const bool has_room_for_each = static_cast<double>(strata.size()) <= wanted;
  const double share = wanted / rows_in(pool);
  Picks picks;
  double owed = 0;
  for (const Picks& groups : strata) {
    for (const std::size_t i : groups) owed += share * pool[i].rows;
    const std::size_t most =
        groups.size() - std::min(groups_to_leave, std::max<std::size_t>(groups.size() - 1, 1));
    std::size_t taken = 0;
    for (const std::size_t i : groups) {
      const double room = taken == 0 && has_room_for_each ? wanted : owed;
      if (taken == most || pool[i].rows > 2 * room) continue;
      picks.push_back(i);
      owed -= pool[i].rows;
      ++taken;
    }
  }
  std::ranges::sort(picks);
  return picks;
}

Picks pick_by_chance(const RowGroups& pool, double wanted, std::size_t groups_to_leave) {
  std::vector<Picks> strata(std::ranges::max(pool, {}, &RowGroup::stratum).stratum + 1);
  for (std::size_t i = 0; i < pool.size(); ++i) strata[pool[i].stratum].push_back(i);
  Picks picks = pick_by_strata(pool, std::move(strata), wanted, groups_to_leave);
  double rows = 0;
  for (const std::size_t i : picks) rows += pool[i].rows;
  if (2 * rows >= wanted && rows <= 2 * wanted && picks.size() + groups_to_leave <= pool.size())
    return picks;

  Picks all(pool.size());
  std::iota(all.begin(), all.end(), 0);
  picks = pick_by_strata(pool, {all}, wanted, groups_to_leave);
  if (picks.empty())
    picks = {std::ranges::min(all, {}, [&](std::size_t i) { return pool[i].rows; })};
  return picks;
}

}  // namespace

RowGroups group_rows(const Splitting& splitting, const RowList& rows,
                     std::span<const double> split_keys) {
  const std::vector<std::size_t> counts = count_strata(splitting.targets, splitting.truth, rows);
  RowGroups singles;
  singles.reserve(rows.size());
  for (const std::uint32_t row : rows)
    singles.push_back(
        {split_keys[row], 1,
         static_cast<std::uint32_t>(stratum_of(splitting.targets, row_of(splitting.truth, row)))});
  radix_sort(singles, &RowGroup::split_key);
  RowGroups groups;
  for (const RowGroup& single : singles) {
    if (groups.empty() || groups.back().split_key != single.split_key)
      groups.push_back({single.split_key, 0, single.stratum});
    RowGroup& group = groups.back();
    ++group.rows;
    group.stratum = std::ranges::min(group.stratum, single.stratum, {}, [&](std::uint32_t stratum) {
      return std::pair(counts[stratum], stratum);
    });
  }
  return groups;
}

double rows_in(const RowGroups& groups) {
  return std::accumulate(groups.begin(), groups.end(), 0.0,
                         [](double sum, const RowGroup& group) { return sum + group.rows; });
}

std::optional<SplitKeySet> take_groups(RowGroups& pool, double wanted, std::size_t groups_to_leave,
                                       bool by_time) {
  wanted = std::round(wanted);
  if (wanted == 0 || pool.size() <= groups_to_leave) return std::nullopt;
  const Picks picks = by_time ? pick_first(pool, wanted, pool.size() - groups_to_leave)
                              : pick_by_chance(pool, wanted, groups_to_leave);

  SplitKeySet split_keys{std::nextafter(pool[picks.size() - 1].split_key, HUGE_VAL)};
  RowGroups rest;
  auto next = picks.begin();
  for (std::size_t i = 0; i < pool.size(); ++i) {
    const bool is_picked = next != picks.end() && *next == i;
    if (is_picked != (i < picks.size())) split_keys.exceptions.push_back(pool[i].split_key);
    if (is_picked) {
      ++next;
    } else {
      rest.push_back(pool[i]);
    }
  }
  pool = std::move(rest);
  return split_keys;
}

}  // namespace vnet
