#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/data/io/csv/layout.hpp"

namespace vnet::csv {

/// The first rows of a file, cut by one separator.
struct Preview {
  struct Row {
    std::vector<std::string> cells;
    std::size_t offset, length;
    bool faulty;

    [[nodiscard]] std::size_t filled() const;
    /// The number of cells, less the empty ones at the end.
    [[nodiscard]] std::size_t extent() const;
    /// How many of the expected names it holds. Numbers count only where they cannot be chance.
    [[nodiscard]] std::size_t count_names(const Expected& expected) const;
  };

  char separator = ',';
  std::vector<Row> rows;  ///< Without the blank ones.
  std::size_t width = 0;  ///< The most common number of cells.
  bool too_wide = false;  ///< A row has more cells than the limit.
};

/// Cuts `text` by the given separator, or else by the one that gives the most regular table.
[[nodiscard]] Preview take_preview(std::string_view text, std::optional<char> separator,
                                   bool quotes, const Expected& expected);

/// Less the `#` that NumPy puts before a header.
[[nodiscard]] std::string_view without_comment_mark(std::string_view cell);

}  // namespace vnet::csv
