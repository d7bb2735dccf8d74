#pragma once

#include <cstdint>

#include "vnet/core/names.hpp"

namespace vnet {

enum class ColumnKind : std::uint8_t { number, category, date, text, tags, vector };
inline constexpr Names<ColumnKind, 6> column_kind_names{
    {"number", "category", "date", "text", "tags", "vector"}};

[[nodiscard]] constexpr bool is_list(ColumnKind kind) {
  return kind == ColumnKind::tags || kind == ColumnKind::vector;
}

/// Whether cells of this kind are kept as they are spelled. The others each stand for one value.
[[nodiscard]] constexpr bool is_textual(ColumnKind kind) {
  switch (kind) {
    case ColumnKind::number:
    case ColumnKind::date:
      return false;
    case ColumnKind::category:
    case ColumnKind::text:
    case ColumnKind::tags:
    case ColumnKind::vector:
      break;
  }
  return true;
}

}  // namespace vnet
