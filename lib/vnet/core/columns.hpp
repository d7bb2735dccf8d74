#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

// Of Arrow's C data interface.
struct ArrowArray;
struct ArrowSchema;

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
  /// Numbers, and texts that are read as `Texts` are.
  using Mixed = std::vector<std::variant<double, std::string>>;
  /// Values of any flat Arrow type, which are not copied. A dictionary holds categories.
  struct Arrow {
    std::shared_ptr<const ArrowSchema> schema;
    std::vector<std::shared_ptr<const ArrowArray>> chunks;
  };

  /// How far the kind of a column is settled already.
  enum class Settled : std::uint8_t {
    no,
    as_strings,  ///< Texts of digits alone are codes, and "NA" among other texts is a value.
    as_categories,
  };

  std::string name;
  std::variant<Numbers, Texts, Dates, Mixed, Arrow> values;
  Settled settled = Settled::no;
};

/// All have the same length.
using DataColumns = std::vector<DataColumn>;

}  // namespace vnet
