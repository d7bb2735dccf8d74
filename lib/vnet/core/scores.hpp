#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace vnet {

/// Named figures, in the order in which they are reported. An undefined one is NaN.
using Scores = std::vector<std::pair<std::string, double>>;

[[nodiscard]] inline std::optional<double> find_score(const Scores& scores, std::string_view name) {
  for (const auto& [key, value] : scores) {
    if (key == name) return value;
  }
  return std::nullopt;
}

[[nodiscard]] inline Scores prefixed(std::string_view prefix, Scores scores) {
  for (auto& [name, value] : scores) name.insert(0, prefix);
  return scores;
}

}  // namespace vnet
