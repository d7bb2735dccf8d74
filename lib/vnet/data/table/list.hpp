#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "vnet/core/column_kind.hpp"

namespace vnet {

/// A vector or a column of tags. Users see one column, and a network sees a number for each of its
/// parts: an element of the vector, or 1 if the row has that tag and else 0.
struct List {
  std::string name;
  ColumnKind kind = ColumnKind::vector;
  std::size_t size = 0;  ///< The count of its parts, which is 0 until they are known.
  std::vector<std::string> tags{};
  char separator = '|';   ///< It stands between tags that have no brackets around them.
  bool is_array = false;  ///< Whether its source has a column for each part, and not one for all.
};

/// Says which part of which list a column or a feature is. Most are of none.
struct ListPart {
  std::shared_ptr<const List> list{};
  std::size_t index = 0;

  explicit operator bool() const { return list != nullptr; }
  [[nodiscard]] bool is_tag() const { return list && list->kind == ColumnKind::tags; }
  [[nodiscard]] bool is_element() const { return list && list->kind == ColumnKind::vector; }
  /// Whether all parts of its list are written in one cell.
  [[nodiscard]] bool shares_cell() const { return list && !list->is_array; }
  /// Whether an earlier part stands for the same column of the source.
  [[nodiscard]] bool continues_cell() const { return shares_cell() && index > 0; }
};

}  // namespace vnet
