#include "vnet/data/io/csv/preview.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "vnet/core/text.hpp"
#include "vnet/data/io/csv/splitter.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet::csv {
namespace {

// Enough to get past any title block, and few enough to cut five ways in a millisecond.
constexpr std::size_t most_rows = 300;
constexpr std::size_t enough_rows = 40;
constexpr std::size_t enough_cells = 20'000;

// Whether the row's numbers are names: it has all that a model needs, or it names a column that the
// user asks for and its numbers rise in even steps, as years and numbered answers do.
bool has_numbers_as_names(const std::vector<std::string>& cells, const Expected& expected) {
  const std::unordered_set<std::string_view> present(cells.begin(), cells.end());
  const auto is_present = [&](const std::string& name) { return present.contains(name); };
  if (expected.needed > 0)
    return std::ranges::all_of(std::span(expected.names).first(expected.needed), is_present);
  std::vector<double> numbers;
  for (const std::string& cell : cells) {
    if (const auto number = plain_number(cell)) numbers.push_back(*number);
  }
  const auto is_no_position = [&](const std::string& name) {
    const double number = plain_number(name).value_or(1);
    return is_present(name) &&
           (number != std::floor(number) || std::abs(number) > static_cast<double>(cells.size()));
  };
  if (std::ranges::any_of(expected.names, is_no_position)) return true;
  const auto breaks_step = [&](double a, double b) {
    return b - a != numbers[1] - numbers[0] || b <= a;
  };
  // A row of 1, 2, 3 alone is too likely data.
  const bool is_long_or_titled =
      numbers.size() >= 5 ||
      (numbers.size() >= 3 && numbers.size() < cells.size() && !plain_number(cells.front()));
  return is_long_or_titled && std::ranges::adjacent_find(numbers, breaks_step) == numbers.end();
}

Preview cut(std::string_view text, char separator, bool quotes) {
  Preview preview{.separator = separator, .rows = {}};
  Splitter splitter(text, {separator, quotes}, 1);
  std::map<std::size_t, std::size_t> rows_by_width;
  std::size_t cells = 0;
  for (Row row; preview.rows.size() < (cells < enough_cells ? most_rows : enough_rows) &&
                splitter.next(row);) {
    if (row.fault == Row::Fault::too_many_cells) preview.too_wide = true;
    if (row.blank() && row.fault == Row::Fault::none) continue;
    if (separator == whitespace && row.cells.size() > 1 && row.cells.front() == "#") {
      row.cells.erase(row.cells.begin());
    }
    preview.rows.push_back({{row.cells.begin(), row.cells.end()},
                            row.offset,
                            row.length,
                            row.fault != Row::Fault::none});
    cells += row.cells.size();
    ++rows_by_width[row.cells.size()];
  }
  // A line of one cell is a title if there is anything wider, however few rows the table has.
  if (rows_by_width.size() > 1 && rows_by_width.rbegin()->first > 1 &&
      preview.rows.back().cells.size() > 1) {
    rows_by_width.erase(1);
  }
  std::size_t most = 0;
  for (const auto& [width, rows] : rows_by_width) {
    if (rows >= most) std::tie(preview.width, most) = std::pair(width, rows);
  }
  return preview;
}

// Higher is better; compared field by field.
struct Fit {
  std::size_t names = 0;
  bool plausible_width = false;
  double regular_share = 0;
  bool expected_width = false;

  auto operator<=>(const Fit&) const = default;
};

Fit fit_of(const Preview& preview, const Expected& expected) {
  Fit fit;
  std::size_t regular = 0;
  for (const Preview::Row& row : preview.rows) {
    if (!row.faulty && row.cells.size() == preview.width) ++regular;
    if (fit.names < expected.names.size())
      fit.names = std::max(fit.names, row.count_names(expected));
  }
  fit.regular_share = static_cast<double>(regular) /
                      static_cast<double>(std::max<std::size_t>(preview.rows.size(), 1));
  fit.expected_width = std::ranges::count(expected.widths, preview.width) > 0;
  // One column is believed only if a header says so.
  fit.plausible_width = preview.width > 1 || (fit.names > 0 && fit.expected_width);
  return fit;
}

// In "1 2<tab>3" the tabs are regular too, but are no more a separator than the spaces.
bool has_several_numbers_in_a_cell(const Preview& preview) {
  return !preview.rows.empty() &&
         std::ranges::any_of(preview.rows.back().cells, [](const std::string& cell) {
           const std::size_t space = cell.find(' ');
           return space != std::string::npos && !read_number(cell) &&
                  plain_number(cell.substr(0, space)) &&
                  plain_number(cell.substr(cell.rfind(' ') + 1));
         });
}

}  // namespace

std::size_t Preview::Row::filled() const {
  return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, std::string_view()));
}

std::size_t Preview::Row::extent() const {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

std::size_t Preview::Row::count_names(const Expected& expected) const {
  const bool numbers_count =
      std::ranges::any_of(expected.names,
                          [](const std::string& name) { return plain_number(name).has_value(); }) &&
      has_numbers_as_names(cells, expected);
  std::unordered_set<std::string> present;
  for (const std::string& cell : cells) {
    if (numbers_count || !plain_number(cell))
      present.insert(case_folded(without_comment_mark(cell)));
  }
  if (present.empty()) return 0;
  return static_cast<std::size_t>(
      std::ranges::count_if(expected.names, [&](const std::string& name) {
        return present.contains(case_folded(without_comment_mark(name)));
      }));
}

std::string_view without_comment_mark(std::string_view cell) {
  return cell.starts_with('#') ? trim(cell.substr(1)) : cell;
}

Preview take_preview(std::string_view text, std::optional<char> separator, bool quotes,
                     const Expected& expected) {
  if (separator) return cut(text, *separator, quotes);
  // Commas and spaces also occur inside cells, so they lose a tie to the others.
  std::optional<Preview> best;
  Fit best_fit;
  for (const char candidate : {';', '\t', '|', ',', whitespace}) {
    if (best && text.find(candidate) == std::string_view::npos) continue;
    Preview preview = cut(text, candidate, quotes);
    if (preview.too_wide && !best_fit.plausible_width) return preview;
    const Fit fit = fit_of(preview, expected);
    const bool mixed = best && best->separator == '\t' && candidate == whitespace &&
                       fit >= best_fit && has_several_numbers_in_a_cell(*best);
    if (!best || fit > best_fit || mixed) {
      best = std::move(preview);
      best_fit = fit;
    }
  }
  return std::move(best).value_or(Preview{});
}

}  // namespace vnet::csv
