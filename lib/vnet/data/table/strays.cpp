#include "vnet/data/table/strays.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "vnet/core/text.hpp"
#include "vnet/data/table/cells.hpp"
#include "vnet/data/table/missing.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {
namespace {

constexpr std::size_t longest_margin = 3;  // of header or footer rows

// The first and the last row that has one.
std::pair<std::size_t, std::size_t> extent_of(const Strays& strays) {
  const std::set<std::size_t> texts(strays.texts.begin(), strays.texts.end());
  const auto is_stray = [&](Cell cell) { return cell.is_text() && texts.contains(cell.index()); };
  const std::span cells = strays.column->cells.all();
  return {std::ranges::find_if(cells, is_stray) - cells.begin(),
          std::find_if(cells.rbegin(), cells.rend(), is_stray).base() - cells.begin() - 1};
}

std::vector<std::string> markers_for(const Strays& strays, const CellRules& rules) {
  constexpr std::size_t most_listed = 10;
  const std::vector<std::string>* const given = value_for(rules.missing, strays.column->name);
  std::vector<std::string> markers =
      given != nullptr ? *given
                       : std::vector<std::string>(default_missing_markers.begin() + 1,
                                                  default_missing_markers.end());
  for (const std::size_t text :
       std::span(strays.texts).first(std::min(strays.texts.size(), most_listed)))
    markers.emplace_back(strays.column->cells.texts()[text]);
  return markers;
}

// The setting replaces the markers that hold now, so it must repeat them.
Json missing_setting(std::span<const Strays> all, const CellRules& rules) {
  Json setting = Json::object();
  for (const auto& [column, markers] : rules.missing) setting[column] = markers;
  for (const Strays& strays : all) setting[strays.column->name] = markers_for(strays, rules);
  return setting;
}

}  // namespace

std::size_t first_row_of(const Column& column, std::size_t text) {
  const auto cells = column.cells.all();
  const auto found = std::ranges::find_if(
      cells, [text](Cell cell) { return cell.is_text() && cell.index() == text; });
  return static_cast<std::size_t>(found - cells.begin());
}

std::string show_strays(const Table& table, const Strays& strays, std::size_t most) {
  std::vector<std::string> shown;
  for (const std::size_t text : std::span(strays.texts).first(std::min(most, strays.texts.size())))
    shown.push_back(fmt::format("{} ({})", quote(strays.column->cells.texts()[text]),
                                table.place_of(first_row_of(*strays.column, text))));
  return join(shown, ", ");
}

bool are_at_an_end(const Table& table, const Strays& strays) {
  const auto [first, last] = extent_of(strays);
  return (first == 0 && last < longest_margin) || first + longest_margin >= table.rows;
}

std::string remedy_for(const Table& table, std::span<const Strays> all, const CellRules& rules) {
  std::size_t first = table.rows;
  std::size_t last = 0;
  std::size_t length = 0;
  for (const Strays& strays : all) {
    first = std::min(first, extent_of(strays).first);
    last = std::max(last, extent_of(strays).second);
    for (const std::size_t text : strays.texts)
      length = std::max(length, strays.column->cells.texts()[text].size());
  }
  std::string margin;
  if (table.traits.is_text && first > 0 && first + longest_margin >= table.rows) {
    margin = fmt::format("if the table ends above {}, pass {}; else ", table.place_of(first),
                         set_flag("data.skip_footer", table.rows - first));
  } else if (table.traits.is_text && first == 0 && last < longest_margin &&
             table.rows > 2 * longest_margin) {
    margin = fmt::format("if the header goes on to {}, pass {}; else ", table.place_of(last),
                         set_flag("data.header_rows", last + 2));
  }
  constexpr std::size_t longest_marker = 60;
  if (length > longest_marker) return margin + "correct them, or list them in data.missing";
  return margin + "correct them, or take them for gaps with " +
         set_flag("data.missing", missing_setting(all, rules));
}

}  // namespace vnet
