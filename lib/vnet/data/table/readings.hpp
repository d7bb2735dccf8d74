#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "vnet/data/table/conventions.hpp"
#include "vnet/data/table/table.hpp"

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
  std::size_t date_example = 0;           ///< A text whose meaning depends on that order.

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
/// Whether the column looks like counts with a point between thousands: 12.345 beside 991.
[[nodiscard]] bool may_have_thousands_points(const Column& column);

struct DateRules {
  const std::string* format = nullptr;
  std::optional<std::size_t> known_order{};    ///< From earlier rows of the same file.
  std::optional<std::size_t> trained_order{};  ///< Holds unless another fits more cells.
  bool takes_any_form = true;                  ///< Else only those of `read_date`.
};

[[nodiscard]] Reading read_dates(const Column& column, const DateRules& rules);

}  // namespace vnet
