#include "vnet/data/series/keys.hpp"

#include <array>
#include <bit>

#include "vnet/core/radix_sort.hpp"

namespace vnet {
namespace {

// The rows of the latest times, in the order of those, with the rank of each one's time.
struct RankedRows {
  RowList rows, ranks;

  explicit RankedRows(std::span<const double> times) : rows(all_rows(times.size())) {
    constexpr std::size_t enough_rows = 100'000;
    constexpr std::uint32_t enough_times = 20;
    std::erase_if(rows, [&](std::uint32_t row) { return std::isnan(times[row]); });
    radix_sort(rows, [&](std::uint32_t row) { return -times[row]; });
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

// A column with a code for each of the ranked rows.
struct Candidate {
  const Column* column;
  RowList codes{};
  std::size_t count = 0;

  Candidate(const Column& source, const RankedRows& ranked) : column(&source) {
    Dictionary values;
    for (const std::uint32_t row : ranked.rows) {
      const auto bytes = std::bit_cast<std::array<char, sizeof(double)>>(
          source.is_missing(row) ? HUGE_VAL : source.value_or_code(row) + 0.0);
      codes.push_back(values.add({bytes.data(), bytes.size()}));
    }
    count = values.size();
  }
};

// The places of all rows, one series after another.
RowList by_series(const Grouping& grouping) {
  RowList places = all_rows(grouping.series.size());
  radix_sort(places, [&](std::uint32_t i) { return grouping.series[i]; });
  return places;
}

// Gives nothing if the series would be too short or too patchy, as they are for a column that
// changes by chance.
std::optional<Grouping> refined(const Grouping& coarse, const RowList& places,
                                const Candidate& candidate, const RankedRows& ranked) {
  constexpr std::size_t shortest_mean_life = 5;
  struct Latest {
    std::uint32_t coarse = UINT32_MAX, fine = 0;
  };
  std::vector<Latest> by_code(candidate.count);
  Grouping fine{RowList(places.size()), 0};
  for (const std::uint32_t i : places) {
    Latest& latest = by_code[candidate.codes[i]];
    if (latest.coarse != coarse.series[i])
      latest = {coarse.series[i], static_cast<std::uint32_t>(fine.count++)};
    fine.series[i] = latest.fine;
    if (fine.count * shortest_mean_life > places.size()) return std::nullopt;
  }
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
  std::vector<Candidate> open;
  for (const Column* const column : candidates) {
    if (!is_complete() && can_be_key(*column)) open.emplace_back(*column, ranked);
  }
  std::vector<const Column*> keys;
  while (!is_complete()) {
    const Grouping coarse = best;
    const Column* chosen = nullptr;
    const RowList places = by_series(coarse);
    for (const Candidate& candidate : open) {
      std::optional<Grouping> fine = refined(coarse, places, candidate, ranked);
      if (!fine || fine->pairs == coarse.pairs || fine->pairs < best.pairs ||
          (fine->pairs == best.pairs && fine->count >= best.count))
        continue;
      best = std::move(*fine);
      chosen = candidate.column;
    }
    if (chosen == nullptr) return std::nullopt;
    keys.push_back(chosen);
    std::erase_if(open, [&](const Candidate& one) { return one.column == chosen; });
  }
  std::ranges::sort(keys, {}, &Column::position);
  return FoundKeys{std::move(keys), best.count,
                   static_cast<double>(best.pairs) / static_cast<double>(best.lives)};
}

}  // namespace vnet
