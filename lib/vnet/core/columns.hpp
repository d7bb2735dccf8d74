#pragma once

#include <string>
#include <variant>
#include <vector>

namespace vnet {

/// One column of a table in memory.
struct DataColumn {
  /// NaN is a missing value.
  using Numbers = std::vector<double>;
  /// Read as the cells of a CSV file are, so they may turn out to be numbers or dates.
  using Texts = std::vector<std::string>;
  /// Days since 1970-01-01 UTC, with the time of day as their fraction. NaN is a missing value.
  struct Dates {
    std::vector<double> days;
  };

  /// How far the kind of a column is settled already.
  enum class Settled : std::uint8_t {
    no,
    as_strings,  ///< Texts that are all plain numbers are codes, and stay categories.
    as_categories,
  };

  std::string name;
  std::variant<Numbers, Texts, Dates> values;
  Settled settled = Settled::no;
};

/// All have the same length.
using DataColumns = std::vector<DataColumn>;

}  // namespace vnet
