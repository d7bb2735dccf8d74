#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "vnet/core/error.hpp"

namespace vnet {

/// Reads the one JSON object of a line, without building it.
struct JsonLine {
  /// Gets a key, and its value as a cell's text. A list or an object has none.
  using Visitor = std::function<void(std::string_view key, std::optional<std::string_view> cell)>;

  std::string_view text;
  const std::string& source;
  std::size_t number;

  void visit(const Visitor& visitor) const;
  [[nodiscard]] Error refusal(const std::string& problem, std::string hint) const;
};

}  // namespace vnet
