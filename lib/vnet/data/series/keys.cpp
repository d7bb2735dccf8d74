#include "vnet/data/series/keys.hpp"

#include <unordered_map>

namespace vnet {
namespace {

// The rows of the latest times, in the order of those, with the rank of each one's time.
struct RankedRows {
  RowList rows, ranks;

  explicit RankedRows(std::span<const double> times) : rows(all_rows(times.size())) {
    constexpr std::size_t enough_rows = 100'000;
    constexpr std::uint32_t enough_times = 20;
    std::erase_if(rows, [&](std::uint32_t row) { return std::isnan(times[row]); });
    std::ranges::stable_sort(rows, std::greater{}, [&](std::uint32_t row) { return times[row]; });
    for (std::uint32_t i = 0, rank = 0; i < rows.size(); ++i) {
      const bool is_new = i > 0 && times[rows[i]] != times[rows[i - 1]];
      if (is_new && ++rank >= enough_times && i >= enough_rows) break;
      ranks.push_back(rank);
    }
    rows.resize(ranks.size());
  }
};

// The rows cut into series.
struct Grouping {
  RowList series;
  std::size_t count = 1;
  std::size_t pairs = 0;  // So many pairs of a series and a time have a row.
  std::size_t lives = 0;  // So many would, if no series had a gap.

  void measure(const RowList& ranks) {
    constexpr std::uint32_t unseen = UINT32_MAX;
    RowList last(count, unseen);
    for (std::size_t i = 0; i < series.size(); ++i) {
      const std::uint32_t before = std::exchange(last[series[i]], ranks[i]);
      pairs += before != ranks[i] ? 1 : 0;
      lives += before == unseen ? 1 : ranks[i] - before;
    }
  }
};

// Gives nothing if the series would be too short or too patchy, as they are for a column that
// changes by chance.
std::optional<Grouping> refined(const Grouping& coarse, const Column& column,
                                const RankedRows& ranked) {
  constexpr std::size_t shortest_mean_life = 5;
  std::unordered_map<double, std::uint32_t> codes;
  std::unordered_map<std::uint64_t, std::uint32_t> ids;
  Grouping fine;
  for (std::size_t i = 0; i < ranked.rows.size(); ++i) {
    const std::uint32_t row = ranked.rows[i];
    const double value = column.is_missing(row) ? HUGE_VAL : column.value_or_code(row);
    const std::uint64_t code = codes.try_emplace(value, codes.size()).first->second;
    fine.series.push_back(ids.try_emplace(code << 32 | coarse.series[i], ids.size()).first->second);
    if (ids.size() * shortest_mean_life > ranked.rows.size()) return std::nullopt;
  }
  fine.count = ids.size();
  fine.measure(ranked.ranks);
  return 2 * fine.pairs >= fine.lives ? std::optional(std::move(fine)) : std::nullopt;
}

}  // namespace

bool can_be_key(const Column& column) {
  if (column.part) return false;
  if (column.holds_texts()) return !column.is_free_text;
  for (std::size_t row = 0; row < column.cells.size(); ++row) {
    const double value = column.value(row);
    if (column.kind == ColumnKind::date ? value < 0 || value > 1
                                        : value > std::floor(value) || std::abs(value) > 0x1p52)
      return false;
  }
  return true;
}

std::optional<FoundKeys> find_keys(std::span<const Column* const> candidates,
                                   std::span<const double> times) {
  const RankedRows ranked(times);
  Grouping best{RowList(ranked.rows.size())};
  best.measure(ranked.ranks);
  // A few rows may share a time, as they do in the hour in which summer time ends.
  const auto is_complete = [&] { return 50 * best.pairs >= 49 * ranked.rows.size(); };
  std::vector<const Column*> open;
  if (!is_complete())
    std::ranges::copy_if(candidates, std::back_inserter(open),
                         [](const Column* one) { return can_be_key(*one); });
  std::vector<const Column*> keys;
  while (!is_complete()) {
    const Grouping coarse = best;
    const Column* chosen = nullptr;
    for (const Column* const column : open) {
      std::optional<Grouping> fine = refined(coarse, *column, ranked);
      if (!fine || fine->pairs == coarse.pairs || fine->pairs < best.pairs ||
          (fine->pairs == best.pairs && fine->count >= best.count))
        continue;
      best = std::move(*fine);
      chosen = column;
    }
    if (chosen == nullptr) return std::nullopt;
    keys.push_back(chosen);
    std::erase(open, chosen);
  }
  std::ranges::sort(keys, {}, &Column::position);
  return FoundKeys{std::move(keys), best.count,
                   static_cast<double>(best.pairs) / static_cast<double>(best.lives)};
}

}  // namespace vnet
