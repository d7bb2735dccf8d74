#include "vnet/data/table/strays.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "vnet/core/text.hpp"
#include "vnet/data/table/amounts.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/missing.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {
namespace {

constexpr std::size_t most_listed_strays = 10;

// The setting replaces the markers that hold now, so it must repeat them.
void add_markers(Json& setting, const CellRules& rules, const std::string& column,
                 std::span<const std::string> texts) {
  const std::vector<std::string>* const given = value_for(rules.missing, column);
  std::vector<std::string> markers =
      given != nullptr ? *given
                       : std::vector<std::string>(default_missing_markers.begin() + 1,
                                                  default_missing_markers.end());
  markers.insert(markers.end(), texts.begin(), texts.end());
  setting[column] = markers;
}

template <class Value>
Json setting_of(const ByColumn<Value>& values) {
  Json setting = Json::object();
  for (const auto& [column, value] : values) setting[column] = value;
  return setting;
}

std::string format_flag(const CellRules& rules, const Column& column, std::string_view text,
                        std::size_t order) {
  Json formats = setting_of(rules.date_format);
  formats[column.name] = format_of_date(text, order);
  return set_flag("data.date_format", formats);
}

// `"n.a." (line 7), "?" (line 9)`
std::string show_strays(const Table& table, const Strays& strays, std::size_t most) {
  std::vector<std::string> shown;
  for (const std::size_t text : std::span(strays.texts).first(std::min(most, strays.texts.size())))
    shown.push_back(fmt::format("{} ({})", quote(strays.column->cells.texts()[text]),
                                table.place_of(first_row_of(*strays.column, text))));
  const std::size_t more = strays.texts.size() - shown.size();
  return join(shown, ", ") + (more > 0 ? fmt::format(" and {} more", more) : "");
}

// A row of a header or a footer has words where the other rows have values.
bool is_no_data(const Table& table, std::size_t row) {
  std::size_t values = 0;
  std::size_t words = 0;
  for (const Column& column : table.columns) {
    const Cell cell = column.cells[row];
    if (column.kind != ColumnKind::number && column.kind != ColumnKind::date) continue;
    if (!cell.is_text()) {
      ++values;
    } else if (const std::string_view text = column.cells.texts()[cell.index()]; !text.empty()) {
      ++(read_amount(text) || read_any_date(text) ? values : words);
    }
  }
  return words > values;
}

// If all the strays stand in rows at one end that are no data.
std::string margin_remedy(const Table& table, std::span<const Strays> all) {
  constexpr std::size_t longest_margin = 3;
  std::set<std::size_t> rows;
  for (const Strays& strays : all) {
    if (!table.traits.is_text || strays.texts.size() > longest_margin) return "";
    for (std::size_t row = 0; row < table.rows; ++row) {
      const Cell cell = strays.column->cells[row];
      if (cell.is_text() && std::ranges::count(strays.texts, cell.index()) > 0) rows.insert(row);
    }
  }
  const std::size_t first = *rows.begin();
  const std::size_t last = *rows.rbegin();
  if (first > 0 && first + longest_margin >= table.rows)
    return fmt::format("if the table ends above {}, pass {}; else ", table.place_of(first),
                       set_flag("data.skip_footer", table.rows - first));
  if (last >= longest_margin || table.rows <= 2 * longest_margin) return "";
  for (std::size_t row = 0; row <= last; ++row) {
    if (!is_no_data(table, row)) return "";
  }
  return fmt::format("if {} holds units or more names, pass {}; else ", table.place_of(last),
                     set_flag("data.header_rows", last + 2));
}

// For a cell that would be read in another notation than its column's.
std::string notation_remedy(const Column& column, std::string_view text, const CellRules& rules) {
  if (column.kind == ColumnKind::date) {
    const DateReadings readings = read_any_date(text).value_or(DateReadings{});
    const auto* const fitting =
        std::ranges::find_if(readings, [](const auto& days) { return days.has_value(); });
    if (fitting == readings.end()) return "";
    return "its day and month are in another order than the column's; if all rows have that, "
           "pass " +
           format_flag(rules, column, text, fitting - readings.begin()) + "; else ";
  }
  const std::optional<Amount> amount = read_amount(text);
  const bool has_commas = column.notation.decimal == ',';
  if (!amount) return "";
  if (!(has_commas ? amount->with_decimal_comma : amount->with_decimal_point))
    return fmt::format(
        "it has another decimal mark than the column's; if all rows have that, pass --set "
        "data.decimal={}; else ",
        has_commas ? '.' : ',');
  if ((amount->sign == "%") != (column.notation.sign == "%"))
    return amount->sign == "%" ? "the column has no percentages, so "
                               : "the column has percentages with their sign, so ";
  return "";
}

// A remedy that mends all of them at once.
std::string remedy_for(const Table& table, std::span<const Strays> all, const CellRules& rules) {
  constexpr std::size_t longest_marker = 60;
  const Column& first = *all.front().column;
  std::string start = notation_remedy(first, first.cells.texts()[all.front().texts.front()], rules);
  if (start.empty()) start = margin_remedy(table, all);
  Json setting = setting_of(rules.missing);
  for (const Strays& strays : all) {
    std::vector<std::string> texts;
    for (const std::size_t text : strays.texts) {
      texts.emplace_back(strays.column->cells.texts()[text]);
      if (texts.size() > most_listed_strays || texts.back().size() > longest_marker)
        return start + "correct them, or list them in data.missing";
    }
    add_markers(setting, rules, strays.column->name, texts);
  }
  return start + "correct them, or take them for gaps with " + set_flag("data.missing", setting);
}

}  // namespace

std::size_t first_row_of(const Column& column, std::size_t text) {
  const auto cells = column.cells.all();
  const auto found = std::ranges::find_if(
      cells, [text](Cell cell) { return cell.is_text() && cell.index() == text; });
  return static_cast<std::size_t>(found - cells.begin());
}

std::string missing_flag(const CellRules& rules, const std::string& column,
                         std::span<const std::string> texts) {
  Json setting = setting_of(rules.missing);
  add_markers(setting, rules, column, texts);
  return set_flag("data.missing", setting);
}

Error odd_cells_error(const Table& table, std::span<const Strays> all, const CellRules& rules) {
  std::vector<std::string> parts;
  for (const Strays& strays : all)
    parts.push_back(
        fmt::format("column {} is mostly {}s, but has {}", quote(strays.column->name),
                    column_kind_names(strays.column->kind.value()),
                    show_strays(table, strays, all.size() == 1 ? most_listed_strays : 2)));
  return {Failure::file, table.source + ": " + join(parts, "; "),
          remedy_for(table, all, rules) +
              "; data.categorical would read a column as text, and data.ignore leave it out"};
}

Error unreadable_cell_error(const Table& table, const Strays& strays, const CellRules& rules) {
  const Column& column = *strays.column;
  const std::size_t text = strays.texts.front();
  const std::string_view cell = column.cells.texts()[text];
  return {
      Failure::file,
      fmt::format("{}: {} is not a {}{}", table.place_of(first_row_of(column, text), column),
                  quote(cell), column_kind_names(column.kind.value()),
                  notation_remedy(column, cell, rules).empty() ? "" : " as the column has them"),
      fmt::format(
          "{}; predict also takes --bad-cells missing{}", remedy_for(table, {&strays, 1}, rules),
          column.kind == ColumnKind::date ? "; data.date_format says how dates are written" : "")};
}

Error ambiguity_error(const Table& table, const Column& column, std::size_t text,
                      const CellRules& rules) {
  const std::string_view cell = column.cells.texts()[text];
  const std::string place =
      fmt::format("{}: {}", table.place_of(first_row_of(column, text), column), quote(cell));
  if (column.kind != ColumnKind::date)
    return {Failure::file, place + " could have a decimal comma or a thousands comma",
            "pass --set data.decimal=, for the first, or --set data.decimal=. for the second"};
  return {Failure::file, place + " could have its day or its month first",
          fmt::format("pass {} or {}; if these are not dates, list the column in data.categorical",
                      format_flag(rules, column, cell, 1), format_flag(rules, column, cell, 2))};
}

Error thousands_points_error(const Table& table, const Column& column) {
  const std::span cells = column.cells.all();
  const auto found = std::ranges::find_if(
      cells, [](Cell cell) { return cell.is_decimal() && cell.decimals() > 0; });
  return {Failure::file,
          fmt::format("{}: \"{:.3f}\" could have a decimal point or a point between thousands",
                      table.place_of(found - cells.begin(), column), found->decimal_value()),
          "pass --set data.decimal=. for the first, or --set data.decimal=, for the second"};
}

}  // namespace vnet
