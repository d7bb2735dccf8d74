#include "vnet/report/score_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "vnet/core/text.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/report/markup.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

std::string aligned(const Grid& rows, std::size_t text_columns) {
  Grid shown = rows;
  std::vector<std::size_t> widths;
  for (auto& cells : shown) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i] = printable(cells[i]);
      widths[i] = std::max(widths[i], display_width(cells[i]));
    }
  }
  std::string text;
  for (const auto& cells : shown) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - display_width(cells[i]), ' ');
      text.append("  ").append(i < text_columns ? cells[i] + padding : padding + cells[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string first_scores(const Scores& scores, std::size_t most) {
  std::string text;
  for (const auto& [name, value] : std::span(scores).first(std::min(scores.size(), most)))
    text += fmt::format("  {} {}", printable(name), figure(value));
  return text;
}

Grid score_grid(const Scores& scores, const Estimates& estimates) {
  Grid grid{{"metric"}};
  std::map<std::string, std::size_t> places;
  const auto row_for = [&](const std::string& base) {
    const auto [found, is_new] = places.try_emplace(base, grid.size());
    if (is_new) grid.push_back({base});
    return &grid[found->second];
  };
  for (const auto& [full_name, value] : scores) {
    const ScoreName name(full_name);
    if (name.is_weighted()) continue;  // it repeats the bare one

    const std::string head = name.prefix.empty() ? "value"
                             : name.prefix == "val_"
                                 ? "validation"
                                 : name.prefix.substr(0, name.prefix.size() - 1);
    if (grid.front().back() != head) grid.front().push_back(head);
    auto* const row = row_for(name.base);
    row->resize(grid.front().size());
    // A calibrated model's bias on its training rows is 0 but for rounding.
    const bool is_zero = name.bounds() == Bounds::around_zero && std::abs(value) < 1e-5;
    row->back() = figure(is_zero ? 0 : value);
  }
  if (!estimates.empty()) grid.front().insert(grid.front().end(), {"95% interval", "naive"});
  for (auto& row : grid) row.resize(grid.front().size());
  for (const Estimate& one : estimates) {
    if (ScoreName(one.name).is_weighted()) continue;
    auto& cells = *row_for(ScoreName(one.name).base);
    cells[cells.size() - 2] = interval_text(one.interval);
    cells.back() = one.naive ? figure(*one.naive) : "";
  }
  return grid;
}

std::vector<Grid> segment_grids(std::span<const Segment> segments) {
  using enum Metric;
  // A line has no room for these.
  constexpr std::array too_many{
      twin_share, average_precision, lift, brier, mape, wape, cost, gini, ks, kappa};
  std::vector<Grid> grids;
  std::vector<std::string> names;
  for (const Segment& segment : segments) {
    if (grids.empty() || grids.back().front().front() != segment.column) {
      names.clear();
      for (const auto& [name, value] : segment.scores) {
        if (const auto metric = metric_names.find(name);
            metric && std::ranges::count(too_many, *metric) == 0)
          names.push_back(name);
      }
      auto& heads = grids.emplace_back(Grid{{segment.column, "rows"}}).front();
      heads.insert(heads.end(), names.begin(), names.end());
    }
    grids.back().push_back({shortened(segment.value, 40), std::to_string(segment.rows)});
    for (const std::string& name : names)
      grids.back().back().push_back(
          figure(find_score(segment.scores, name).value_or(std::nan(""))));
  }
  return grids;
}

Grid health_grid(const Health& health) {
  Grid rows{{"layer"}};
  for (const auto& [name, member] : health_figures) rows.front().emplace_back(name);
  for (const LayerHealth& layer : health) {
    std::vector<std::string>& row = rows.emplace_back(1, layer.layer + ' ' + layer.type);
    for (const auto& [name, member] : health_figures) row.push_back(figure(layer.*member));
  }
  return rows;
}

Grid drift_grid(std::span<const ColumnDrift> columns) {
  const auto percent = [](double share) { return fmt::format("{:.1f}%", 100 * share); };
  Grid grid{{"column", "psi", "missing", "in training", "unseen"}};
  for (const ColumnDrift& column : columns) {
    grid.push_back({shortened(column.name, 40) + (column.is_gated ? "" : " (a date, not gated)"),
                    fmt::format("{:.3f}", column.psi), percent(column.found.gap_share()),
                    percent(column.expected.gap_share()), percent(column.unseen)});
  }
  return grid;
}

std::string interval_text(const Interval& interval) {
  return std::isnan(interval.low) ? "undefined"
                                  : figure(interval.low) + " to " + figure(interval.high);
}

std::string comparison_text(const Comparison& comparison) {
  if (std::isnan(comparison.difference))
    return fmt::format("The {} cannot be compared with the baseline's on {}.", comparison.metric,
                       counted(comparison.rows, "row"));
  const bool is_clear = comparison.interval.low > 0 || comparison.interval.high < 0;
  const bool is_better = (comparison.difference > 0) == higher_is_better(comparison.metric);
  return fmt::format(
      "On {}, the baseline's {} is {}. This model's differs by {} (95% interval {}), {}.",
      counted(comparison.rows, "row"), comparison.metric, figure(comparison.value),
      figure(comparison.difference), interval_text(comparison.interval),
      !is_clear   ? "which could be chance"
      : is_better ? "so it is better"
                  : "so it is worse");
}

}  // namespace vnet
