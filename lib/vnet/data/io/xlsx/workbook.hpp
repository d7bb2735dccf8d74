#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/data/io/xlsx/package.hpp"

namespace vnet::xlsx {

/// What a cell's format makes of its number.
enum class NumberKind : std::uint8_t { plain, percent, date, time, duration };

/// All of a workbook that its sheets share, as ECMA-376 lays it out.
struct Workbook {
  struct Sheet {
    std::string name;
    std::string file;  ///< In the archive.
    bool is_hidden;
  };

  explicit Workbook(Archive opened);

  Archive archive;
  std::vector<Sheet> sheets;
  std::vector<std::string> strings;
  std::vector<NumberKind> styles;
  bool counts_from_1904 = false;
  bool recalculates = false;  ///< Its writer asks that all formulas be worked out as it is opened.
};

[[nodiscard]] bool is_workbook(const Archive& archive);

/// Appends a piece of a cell's text. Refuses one past the limit.
void append_piece(std::string& text, std::string_view piece, const Archive& archive);
/// With the characters restored that XML cannot hold, such as `_x000D_`.
[[nodiscard]] std::string unescaped(std::string text);

}  // namespace vnet::xlsx
