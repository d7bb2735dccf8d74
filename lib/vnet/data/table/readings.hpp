#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/table.hpp"

// A column's texts as numbers or as dates. Each is read by the column's notation alone, whatever
// the others are. The column's `text_values` must already mark the missing ones.
namespace vnet {

struct Reading {
  std::vector<double> values;       ///< For each text; NaN if it is a gap or a stray.
  std::vector<std::string> marks;   ///< As `Column::text_marks`.
  std::vector<std::size_t> strays;  ///< Texts that are no gaps and could not be read.
  std::size_t read_cells = 0;
  std::size_t bound_cells = 0;  ///< Of those that were read.
  std::size_t stray_cells = 0;
  std::optional<std::size_t> ambiguous;  ///< A text that the notation leaves two meanings.
};

/// Spells out the numbers that, in this notation, may not mean what they seem to.
[[nodiscard]] Reading read_numbers(Column& column);

/// `format` is the column's `data.date_format`, or null.
[[nodiscard]] Reading read_dates(const Column& column, const std::string* format);
[[nodiscard]] std::optional<DateReadings> readings_of(std::string_view text,
                                                      const std::string* format);

/// Whether a sample of the rows leaves it possible that most are numbers, or dates. It spares a
/// column of many other texts the reading of them all.
[[nodiscard]] bool may_be_numbers(const Column& column);
[[nodiscard]] bool may_be_dates(const Column& column, const std::string* format);

}  // namespace vnet
