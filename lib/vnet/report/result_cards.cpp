#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "vnet/core/text.hpp"
#include "vnet/report/cards.hpp"
#include "vnet/report/html.hpp"
#include "vnet/report/markup.hpp"

namespace vnet {

std::string page_header(std::string_view model_name, std::span<const Verdict> verdicts,
                        std::string_view about, const Scores& tiles) {
  const auto failed =
      static_cast<std::size_t>(std::ranges::count(verdicts, false, &Verdict::passed));
  const std::string badge = failed == 0 ? R"(<span class="badge good">All gates passed</span>)"
                                        : fmt::format(R"(<span class="badge bad">{} failed</span>)",
                                                      counted(failed, "gate"));
  std::string figures;
  for (const auto& [name, value] : tiles)
    figures += fmt::format("<div>{}<b>{}</b></div>", name, figure(value));
  return fmt::format("<header>{}<h1>{}</h1><p>{}</p></header>\n<div class=\"tiles\">{}</div>\n",
                     verdicts.empty() ? "" : badge, html::name(model_name, 80), about, figures);
}

std::string gates_card(std::span<const Verdict> verdicts) {
  Grid gates;
  for (const Verdict& verdict : verdicts) {
    gates.push_back({html::name(verdict.rule, 120), figure(verdict.value),
                     verdict.passed ? R"(<span class="good">passed</span>)"
                                    : R"(<span class="bad">failed</span>)"});
  }
  return gates.empty() ? "" : html::card("Gates", html::table({"rule", "value", ""}, gates));
}

std::string notes_cards(const Notes& notes) {
  const auto list_card = [](std::string_view title, std::span<const std::string> texts) {
    std::string items;
    for (const std::string& text : texts) items += "<li>" + escape_markup(text) + "</li>";
    return items.empty() ? "" : html::card(title, "<ul>" + items + "</ul>");
  };
  // A report is passed around, so it leaves out the cells that a warning quotes as examples.
  std::vector<std::string> warnings;
  for (const auto& [about, level, text, is_caveat] : notes.all()) {
    if (level != Notes::Level::warning) continue;
    const bool quotes_cells = about.topic == Topic::unusual_values && !about.column.empty();
    warnings.push_back(quotes_cells ? "column " + quote(about.column) +
                                          " has values that training never saw the like of"
                                    : text);
  }
  return list_card("Warnings", warnings) + list_card("Take note", notes.caveats());
}

std::string text_table(Grid grid) {
  for (auto& row : grid) {
    row.front() = html::name(row.front(), 64);
    for (std::string& cell : std::span(row).subspan(1)) cell = escape_markup(cell);
  }
  return html::table(grid.front(), std::span(grid).subspan(1));
}

}  // namespace vnet
