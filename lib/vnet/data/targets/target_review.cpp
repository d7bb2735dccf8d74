#include "vnet/data/targets/target_review.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

#include "vnet/core/text.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/table/statistics.hpp"

namespace vnet {
namespace {

constexpr std::size_t fewest_rows = 20;

// The share of the variance that comes from values above `bound`.
double variance_above(std::span<const double> values, double bound) {
  const auto [mean, deviation] = standard_scaling(values);
  double squares = 0;
  for (const double value : values) squares += value > bound ? (value - mean) * (value - mean) : 0;
  return squares / (deviation * deviation * static_cast<double>(values.size()));
}

// One target of a regression.
struct TargetValues {
  const Table& table;
  const Column& column;
  const RowList& rows;
  std::span<const double> values;  //< Of those rows, as the loss sees them.
  bool are_transformed;
};

// Points out a few wild values, or a tail so long that it rules the squared error. Returns
// whether there are any.
bool review_values(const TargetValues& target, Notes& notes) {
  constexpr double wild_ranges = 20;
  const std::span values = target.values;
  if (values.size() < fewest_rows) return false;
  // The bulk leaves out a hundredth at each end, and at least three values.
  const double edge = std::max(0.01, 3 / static_cast<double>(values.size() - 1));
  const double low = quantile(values, edge);
  const double high = quantile(values, 1 - edge);
  const auto is_wild = [&](double value) {
    return high > low && std::max(low - value, value - high) > wild_ranges * (high - low);
  };

  const std::string name = quote(target.column.name);
  const auto first = std::ranges::find_if(values, is_wild);
  if (first != values.end()) {
    const std::uint32_t row = target.rows[first - values.begin()];
    notes.caveat(
        {Topic::extreme_targets, target.column.name},
        fmt::format("the target {} has {} far from all others, such as {} at {}, which make "
                    "most of any squared error",
                    name, counted(std::ranges::count_if(values, is_wild), "wild value"),
                    number_text(target.column.value(row)), target.table.place_of(row)));
  }
  const double lowest = std::ranges::min(values);
  const double median = quantile(values, 0.5);
  const bool is_skewed = high - median > 10 * (median - low);
  if (!target.are_transformed && lowest > 0 && is_skewed && variance_above(values, high) > 0.5) {
    notes.caveat(
        {Topic::extreme_targets, target.column.name},
        fmt::format("the target {} has a long tail, whose few largest values make most of the "
                    "error; --set loss=Tweedie gives them less weight, and keeps the total",
                    name));
    return true;
  }
  return first != values.end();
}

}  // namespace

bool are_too_many_classes(std::size_t classes, std::size_t rows) {
  constexpr std::size_t fewest_classes = 10;
  return classes >= fewest_classes && 2 * classes > rows;
}

bool review_targets(const Targets& targets, const Table& table, const Truth& truth,
                    const RowList& rows, Notes& notes) {
  if (const std::size_t classes = targets.strata(); are_too_many_classes(classes, rows.size())) {
    notes.caveat({Topic::rare_classes, targets.columns.front().name},
                 fmt::format("{}: the target has {} in {}, too few rows to learn each from",
                             table.source, counted(classes, "class"), counted(rows.size(), "row")));
  }
  if (const auto partial = std::ranges::count_if(
          rows, [&](std::uint32_t row) { return !has_all_targets(truth, row); });
      partial > 0)
    notes.notice(
        {Topic::missing_targets},
        fmt::format("{}: some targets are missing in {}, which count for the other targets",
                    table.source, counted(partial, "row")));
  if (targets.task() != Task::regression) return false;
  const bool suits_long_tails =
      targets.transform != TargetTransform::none || targets.objective() != Objective::values;
  bool has_extremes = false;
  for (std::size_t i = 0; i < targets.columns.size(); ++i) {
    std::vector<double> values;
    const RowList own = rows_having(truth, i, rows);
    for (const std::uint32_t row : own) values.push_back(targets.transformed(truth(row, i)));
    const Column& column = *table.with_role(Role::target)[i];
    has_extremes |= review_values({table, column, own, values, suits_long_tails}, notes);
  }
  return has_extremes;
}

}  // namespace vnet
