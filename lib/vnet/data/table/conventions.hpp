#pragma once

#include <map>
#include <optional>
#include <string>

namespace vnet {

/// How many cells can only be read with one decimal mark.
struct MarkEvidence {
  std::size_t point = 0;
  std::size_t comma = 0;
};

/// How one column is written, as far as a single cell could leave that in doubt. A model keeps it.
struct Notation {
  std::optional<char> decimal{};
  std::optional<std::size_t> date_order{};  ///< An index of `date_orders`.
  std::string unit{};                       ///< A word beside each number.
  /// Only plain numbers count as such: a marker of gaps is found in no other spelling, and as a
  /// category `2.50` is `2.5`.
  bool has_plain_numbers = false;
};

/// What a file has shown about how it writes numbers and dates. When a file is typed a block at a
/// time, the first block's settle doubts in the later ones.
struct Conventions {
  MarkEvidence marks;
  std::map<std::string, std::size_t> date_order;  ///< By column.
  bool differs_from_training = false;             ///< In its decimal mark.
};

}  // namespace vnet
