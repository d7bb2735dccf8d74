#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "vnet/data/table/dictionary.hpp"
#include "vnet/data/table/list.hpp"

// Lists as they stand in a cell: as JSON, Python, NumPy or PostgreSQL print them, or as items with
// a separator between them. A source that has types writes its lists as JSON.
namespace vnet {

inline constexpr std::string_view list_separators = "|;,";

[[nodiscard]] bool is_bracketed(std::string_view text);

/// Gives nothing unless all items are numbers or gaps, which become NaN.
[[nodiscard]] std::optional<std::vector<double>> numbers_of_list(std::string_view text);

/// Gives nothing if brackets hold anything but a flat list. `separator` is for a text without them.
[[nodiscard]] std::optional<std::vector<std::string>> items_of_list(std::string_view text,
                                                                    char separator);

/// A string as an item of a list in brackets.
[[nodiscard]] std::string quoted_item(std::string_view text);

/// Turns the cells of one list into the values of its parts.
class ListParser {
 public:
  /// The list must outlive it.
  ListParser(const List& list, bool case_sensitive);

  /// Returns false if the text is no such list. Every part of a vector is then NaN, as it is for
  /// the empty text. A tag that the list lacks is passed over, and the first is added to `unknown`.
  bool read(std::string_view text, std::span<double> parts, Dictionary* unknown = nullptr) const;
  /// Completes "the cell is not".
  [[nodiscard]] std::string expectation() const;

 private:
  const List* list_;
  bool case_sensitive_;
  std::unordered_map<std::string, std::size_t> tag_by_key_;
};

}  // namespace vnet
