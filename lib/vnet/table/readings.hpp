#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "vnet/table/table.hpp"
#include "vnet/table/type_inference.hpp"

// Attempts to read a column's texts as numbers or as dates. The column's `text_values` must
// already mark the missing ones.
namespace vnet {

struct Reading {
  std::vector<double> values;       ///< For each text; NaN if it is missing or a stray.
  std::vector<std::size_t> strays;  ///< Texts that are not missing and could not be read.
  std::size_t read_cells = 0;
  std::size_t stray_cells = 0;
  std::optional<std::size_t> ambiguous;   ///< A text that nothing settles between two meanings.
  std::optional<std::size_t> date_order;  ///< If it took the column to settle it.

  [[nodiscard]] bool mostly_read() const { return read_cells > stray_cells; }
};

/// Of the column's texts alone, and zero unless the column is mostly numbers.
[[nodiscard]] MarkEvidence text_evidence(const Column& column);
/// Plain numbers such as 1.5, whose point cannot be a thousands mark.
[[nodiscard]] std::size_t count_decimal_points(const Column& column);
/// Whether any text is a number with a comma in it.
[[nodiscard]] bool has_number_with_comma(const Column& column);

/// With no `decimal`, only what both marks agree on is read.
[[nodiscard]] Reading read_numbers(Column& column, std::optional<char> decimal);
[[nodiscard]] Reading read_dates(const Column& column, const std::string* format,
                                 std::optional<std::size_t> known_order);

}  // namespace vnet
