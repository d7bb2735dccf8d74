#include "vnet/data/io/csv/writer.hpp"

#include "vnet/data/table/numbers.hpp"

namespace vnet::csv {

bool looks_like_formula(std::string_view text) {
  return text.size() > 1 && std::string_view("=+-@").find(text.front()) != std::string_view::npos &&
         !read_number(text);
}

std::string as_cell(std::string_view text, char delimiter) {
  if (text.find_first_of(std::string{delimiter, '"', '\r', '\n'}) == std::string_view::npos)
    return std::string(text);
  std::string cell = "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace vnet::csv
