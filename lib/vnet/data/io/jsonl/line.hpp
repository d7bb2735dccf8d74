#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "vnet/core/error.hpp"
#include "vnet/data/io/table_reader.hpp"

namespace vnet {

struct JsonValue {
  enum class Type : std::uint8_t { null, boolean, integer, real, string, list, nested };

  Type type = Type::null;
  std::string_view text{};  ///< As a CSV file would hold it. A list of plain values is JSON.
  double real = 0;
};

/// Reads the one JSON object of a line, without building it.
struct JsonLine {
  using Visitor = std::function<void(std::string_view key, const JsonValue& value)>;

  std::string_view text;
  const Heading& heading;
  std::size_t number;

  void visit(const Visitor& visitor) const;
  [[nodiscard]] Error refusal(const std::string& problem, std::string hint) const;
};

}  // namespace vnet
