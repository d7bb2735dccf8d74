#include "vnet/data/table/codes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "vnet/core/text.hpp"

namespace vnet {

bool is_named_like_a_code(std::string_view name) {
  constexpr std::array<std::string_view, 7> words{"id",       "code",       "zip", "zipcode",
                                                  "postcode", "postalcode", "sku"};
  const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
  const std::string lower = ascii_lower(name);
  // It counts them.
  if (lower.find("of code") != std::string::npos || lower.find("of_code") != std::string::npos)
    return false;
  return std::ranges::any_of(words, [&](std::string_view word) {
    if (!lower.ends_with(word)) return false;
    const std::size_t start = name.size() - word.size();
    return start == 0 || !is_letter(name[start - 1]) ||
           (is_small(name[start - 1]) && !is_small(name[start]));
  });
}

bool are_round(std::span<const double> values) {
  const auto count = [&](double modulus, double rest) {
    return std::ranges::count_if(values, [&](double x) { return std::fmod(x, modulus) == rest; });
  };
  return 2 * std::max(count(5, 0), count(10, 9)) >= std::ssize(values);
}

}  // namespace vnet
