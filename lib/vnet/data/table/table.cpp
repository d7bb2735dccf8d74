#include "vnet/data/table/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "vnet/core/random.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {

std::size_t Column::count_missing() const {
  std::size_t count = 0;
  for (std::size_t i = 0; i < text_values.size(); ++i) {
    if (std::isnan(text_values[i])) count += cells.texts().uses(i);
  }
  return count;
}

std::vector<const Column*> Table::with_role(Role role) const {
  std::vector<const Column*> found;
  for (const Column& column : columns) {
    if (column.role == role) found.push_back(&column);
  }
  return found;
}

std::string Table::place_of(std::size_t row) const {
  return fmt::format("{} {}{}", traits.row_noun, lines[row] % lines_in_a_file,
                     files ? " of " + files->at(lines[row] / lines_in_a_file).string() : "");
}

std::string Table::place_of(std::size_t row, const Column& column) const {
  return fmt::format("{}, {}, column {}", source, place_of(row), quote(column.name));
}

std::string category_spelling(std::string_view text) {
  // A whole number that has been through floats.
  if (const std::size_t point = text.find('.');
      point != std::string_view::npos &&
      text.find_first_not_of('0', point + 1) == std::string_view::npos) {
    if (const auto number = plain_number(text)) return number_text(*number);
  }
  std::string spelling = composed(text);
  for (std::size_t at = 0; (at = spelling.find("\u00a0", at)) != std::string::npos;) {
    spelling.replace(at, 2, " ");
  }
  return spelling;
}

std::string category_key(std::string_view text, bool case_sensitive) {
  const std::string spelling = category_spelling(narrowed(text));
  // Single letters are often codes in which case matters.
  return case_sensitive || code_points(spelling) == 1 ? spelling : case_folded(spelling);
}

RowList even_sample(const RowList& rows, std::size_t most) {
  if (rows.size() <= most) return rows;
  RowList sample(most);
  for (std::size_t i = 0; i < most; ++i) {
    // A fixed stride could fall in step with a file that goes round its shops or hours.
    const std::size_t first = i * rows.size() / most;
    sample[i] =
        rows[first + derive_seed(0, SeedUse::sample, i) % ((i + 1) * rows.size() / most - first)];
  }
  return sample;
}

}  // namespace vnet
