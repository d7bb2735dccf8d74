#include "vnet/report/markup.hpp"

#include <fmt/format.h>

#include <cmath>

#include "vnet/core/text.hpp"

namespace vnet {

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    escaped += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

std::string figure(double value) {
  if (std::isnan(value)) return "undefined";
  const double size = std::abs(value);
  if (size >= 1e12 || (size < 1e-3 && size > 0)) return fmt::format("{:.3e}", value);
  return fmt::format("{:.{}f}", value, size < 10 ? 4 : size < 1000 ? 2 : 0);
}

}  // namespace vnet
