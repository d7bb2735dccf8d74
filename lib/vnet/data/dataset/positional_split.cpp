#include "vnet/data/dataset/positional_split.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/core/random.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/features/fit_features.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/data/targets/objective.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/data/table/cells.hpp"
#include "vnet/data/table/dictionary.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {
namespace {

// The rows in the order in which they are held out. A cut may fall only where `units` changes.
struct Queue {
  RowList rows;
  std::vector<double> units;  // by row of the table; empty if every row stands alone

  [[nodiscard]] bool may_cut_at(std::size_t cut) const {
    return units.empty() || units[rows[cut - 1]] != units[rows[cut]];
  }
};

// Each class is shuffled and spread evenly along the queue, so that any cut is stratified. One row
// of each comes last, so that training sees every class.
Queue queue_by_chance(const Truth& truth, const Objective& objective, RowList rows,
                      Random& random) {
  random.shuffle(rows);
  const std::vector<std::size_t> counts = objective.count_strata(truth, rows);
  std::vector<double> seen(counts.size());
  std::vector<std::pair<double, std::uint32_t>> places;
  places.reserve(rows.size());
  for (const std::uint32_t row : rows) {
    const std::size_t label = objective.stratum_of(row_of(truth, row));
    const auto count = static_cast<double>(counts[label]);
    const double rank = ++seen[label];
    places.emplace_back(rank == count ? 1 : (rank - 0.5) / count, row);
  }
  std::ranges::stable_sort(places, {}, [](const auto& place) { return place.first; });
  std::ranges::transform(places, rows.begin(), [](const auto& place) { return place.second; });
  return {std::move(rows), {}};
}

Queue queue_by_units(RowList rows, std::vector<double> units) {
  std::ranges::stable_sort(rows, std::greater{}, [&](std::uint32_t row) { return units[row]; });
  return {std::move(rows), std::move(units)};
}

std::vector<double> times_of(const Table& table, const Column& column, const RowList& rows) {
  std::vector<double> times(table.rows);
  for (const std::uint32_t row : rows) times[row] = time_at(table, column, row);
  return times;
}

// Rows whose group is missing form one group.
std::vector<double> shuffled_groups(const Column& column, bool case_sensitive, Random& random) {
  const Dictionary& texts = column.cells.texts();
  std::map<std::string, std::vector<std::size_t>> texts_by_key;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    texts_by_key[category_key(std::isnan(column.text_values[i]) ? "" : texts[i], case_sensitive)]
        .push_back(i);
  }
  RowList order = all_rows(texts_by_key.size());
  random.shuffle(order);
  std::vector<double> by_text(texts.size());
  std::size_t group = 0;
  for (const auto& [key, members] : texts_by_key) {
    for (const std::size_t text : members) by_text[text] = order[group];
    ++group;
  }
  std::vector<double> groups;
  for (const Cell cell : column.cells.all()) groups.push_back(by_text[cell.index()]);
  return groups;
}

// The allowed cut nearest to `wanted` that leaves rows on both sides, counting from `start`.
std::optional<std::size_t> nearest_cut(const Queue& queue, std::size_t start, std::size_t wanted) {
  const auto allowed = [&](std::size_t cut) {
    return cut > start && cut < queue.rows.size() && queue.may_cut_at(cut);
  };
  if (queue.units.empty()) return allowed(wanted) ? std::optional(wanted) : std::nullopt;
  for (std::size_t distance = 0; distance <= queue.rows.size(); ++distance) {
    if (allowed(wanted + distance)) return wanted + distance;
    if (distance <= wanted && allowed(wanted - distance)) return wanted - distance;
  }
  return std::nullopt;
}

Queue make_queue(const Splitting& splitting, const RowList& rows) {
  const auto& [table, truth, objective, data, seed] = splitting;
  Random random(derive_seed(seed, SeedUse::split, 0));
  if (data.split.by == SplitSpec::By::chance)
    return queue_by_chance(truth, objective, rows, random);
  const Column& column = *table.with_role(Role::split).front();
  return queue_by_units(rows, data.split.by == SplitSpec::By::time
                                  ? times_of(table, column, rows)
                                  : shuffled_groups(column, data.cells.case_sensitive, random));
}

// Where `count` parts of nearly equal size end, or nothing if there are too few units.
std::vector<std::size_t> fold_ends(const Queue& queue, std::size_t count) {
  std::vector<std::size_t> cuts;
  for (std::size_t cut = 1; cut <= queue.rows.size(); ++cut) {
    if (cut == queue.rows.size() || queue.may_cut_at(cut)) cuts.push_back(cut);
  }
  if (cuts.size() < count) return {};
  std::vector<std::size_t> ends;
  auto next = cuts.begin();
  for (std::size_t fold = 1; fold <= count; ++fold) {
    const auto latest = cuts.end() - 1 - static_cast<std::ptrdiff_t>(count - fold);
    next = std::lower_bound(next, latest, queue.rows.size() * fold / count);
    ends.push_back(*next++);
  }
  return ends;
}

}  // namespace

std::vector<RowList> draw_folds(const Splitting& splitting, const RowList& rows, std::size_t count,
                                const std::string& setting, const std::string& remedy) {
  Queue queue = make_queue(splitting, rows);
  const std::vector<std::size_t> ends = fold_ends(queue, count);
  if (ends.empty()) throw too_few_for_folds(splitting, rows.size(), count, setting, remedy);
  // Rows that stand alone are dealt out class by class, which stratifies even the smallest class.
  const bool dealt = queue.units.empty();
  if (dealt)
    std::ranges::stable_sort(queue.rows, {}, [&](std::uint32_t row) {
      return splitting.objective.stratum_of(row_of(splitting.truth, row));
    });
  std::vector<RowList> folds(count);
  for (std::size_t i = 0, part = 0; i < queue.rows.size(); ++i) {
    if (i == ends[part]) ++part;
    folds[dealt ? i % count : count - 1 - part].push_back(queue.rows[i]);
  }
  for (RowList& fold : folds) std::ranges::sort(fold);
  return folds;
}

Split split_rows(const Splitting& splitting, const RowList& rows) {
  const DataSpec& data = splitting.data;
  if (data.test.share == 0 && data.validation.share == 0) return {rows, {}, {}};
  const Queue queue = make_queue(splitting, rows);

  Split split;
  std::vector<RowList*> home(splitting.table.rows, &split.train);
  std::size_t start = 0;
  const auto hold_out = [&](double share, RowList& part, const char* key) {
    if (share == 0) return;
    const auto count =
        static_cast<std::size_t>(std::llround(share * static_cast<double>(rows.size())));
    const auto cut = nearest_cut(queue, start, start + count);
    if (!cut) throw too_few_for_share(splitting, rows.size(), share, key);
    for (; start < *cut; ++start) home[queue.rows[start]] = &part;
  };
  hold_out(data.test.share, split.test, "data.test");
  hold_out(data.validation.share, split.validation, "data.validation");
  for (const std::uint32_t row : rows) home[row]->push_back(row);
  return split;
}

Split split_for_fold(const Splitting& splitting, const RowList& rows, Fold fold) {
  const auto [index, count] = fold;
  RowList rest = without(rows, split_rows(splitting, rows).test);
  // The earliest rows have nothing before them, so they are never a fold.
  const std::size_t lead = splitting.data.split.by == SplitSpec::By::time ? 1 : 0;
  const std::vector<RowList> folds =
      draw_folds(splitting, rest, count + lead, "--folds", "lower --folds");
  for (const RowList& part : std::span(folds).subspan(index + lead, lead > 0 ? count - index : 1))
    rest = without(rest, part);

  DataSpec data = splitting.data;
  data.test = {};
  Split split = split_rows(
      {splitting.table, splitting.truth, splitting.objective, data, splitting.seed}, rest);
  split.test = folds[index + lead];
  return split;
}

bool were_fitted_to(const Preprocessing& preprocessing, const Table& table, const RowList& rows) {
  Notes unheard;
  const auto landmarks = [](const Feature& feature) {
    return std::tuple(feature.lowest, feature.highest, feature.fill);
  };
  return std::ranges::equal(fit_features(table, rows, {}, 1, unheard), preprocessing.features, {},
                            landmarks, landmarks);
}

}  // namespace vnet
