#include <fmt/format.h>

#include <algorithm>

#include "vnet/data/table/dates.hpp"
#include "vnet/report/cards.hpp"
#include "vnet/report/html.hpp"
#include "vnet/report/report.hpp"

namespace vnet {
namespace {

std::string bin_label(const ColumnDrift& column, std::size_t bin) {
  const Histogram& bins = column.expected;
  if (kind_traits(column.kind).is_categorical)
    return bin < bins.common.size() ? bins.common[bin]
                                    : fmt::format("others, pool {}", bin - bins.common.size() + 1);
  if (bins.edges.empty()) return "any value";
  const auto text = [&](std::size_t edge) {
    return kind_traits(column.kind).is_time ? date_text(bins.edges[edge])
                                            : fmt::format("{:.5g}", bins.edges[edge]);
  };
  if (bin == 0) return "below " + text(0);
  if (bin == bins.edges.size()) return "above " + text(bin - 1);
  return text(bin - 1) == text(bin) ? text(bin) : text(bin - 1) + " to " + text(bin);
}

std::string histogram_card(const ColumnDrift& column) {
  struct Bar {
    std::string label;
    double before, after;
  };
  std::vector<Bar> bars;
  for (std::size_t i = 0; i < column.found.counts.size(); ++i)
    bars.push_back({bin_label(column, i), column.expected.counts[i] / column.expected.rows(),
                    column.found.counts[i] / column.found.rows()});
  bars.push_back({"(missing)", column.expected.gap_share(), column.found.gap_share()});
  std::erase_if(bars, [](const Bar& bar) { return bar.before + bar.after == 0; });
  double longest = 0;
  for (const Bar& bar : bars) longest = std::max({longest, bar.before, bar.after});

  Grid rows;
  for (const auto& [label, before, after] : bars) {
    rows.push_back(
        {html::name(label, 28),
         fmt::format(
             R"(<span class="pair"><i class="c0" style="width:{:.1f}%"></i><i class="c1" style="width:{:.1f}%"></i></span>)",
             100 * before / longest, 100 * after / longest),
         fmt::format("{:.0f}%", 100 * before), fmt::format("{:.0f}%", 100 * after)});
  }
  return html::card(
      fmt::format("{}: psi {:.3f}", html::name(column.name), column.psi),
      html::table({"", "", R"(<span class="c0">training</span>)", R"(<span class="c1">now</span>)"},
                  rows));
}

std::string histogram_cards(std::span<const ColumnDrift> columns, std::size_t most) {
  std::string cards;
  for (const ColumnDrift& column : columns.first(std::min(columns.size(), most)))
    cards += histogram_card(column);
  return cards;
}

}  // namespace

std::string drift_report(const Drift& drift, const std::string& model_name,
                         const std::string& file_name, std::span<const Verdict> verdicts,
                         const Notes& notes) {
  const std::string header =
      page_header(model_name, verdicts,
                  fmt::format("{} of {}, held against the training rows.",
                              counted(drift.rows, "row"), html::name(file_name, 80)),
                  drift.scores());
  const std::string table = html::wide_card("Columns", text_table(drift_grid(drift.columns)),
                                            "By custom, a population stability index below 0.1 is "
                                            "no change, and one above 0.25 a large one.");
  return html::page(
      "vnet drift: " + model_name,
      header + html::section("Result", gates_card(verdicts) + notes_cards(notes) + table) +
          html::section("The columns that moved most", histogram_cards(drift.columns, 12)) +
          html::section("Predictions", histogram_cards(drift.predictions, 3)));
}

}  // namespace vnet
