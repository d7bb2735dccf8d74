#pragma once

#include <array>
#include <span>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/spec/data_spec.hpp"

// What the cells of a file show about the way it is written.
namespace vnet {

/// Of the dates whose numbers could come in several orders.
struct OrderEvidence {
  std::size_t cells = 0;
  std::array<std::size_t, date_orders.size()> fitting{};  ///< By order.

  [[nodiscard]] std::size_t best() const;
  /// Whether no other order fits as many.
  [[nodiscard]] bool settles(std::size_t order) const;
};

/// Of one column. It adds up over a file's blocks.
struct Evidence {
  // Cells that can be read with only one decimal mark. Points count as one unless there are commas.
  std::size_t points = 0;
  std::size_t commas = 0;
  bool has_two_readings = false;  ///< In a cell such as 1.234.
  bool has_plain_numbers = false;
  bool has_percents = false;
  bool has_other_numbers = false;  ///< Than percentages and zero.
  std::string currency{};          ///< The first such sign.
  OrderEvidence dates{};

  Evidence& operator+=(const Evidence& more);
};

/// The column's `text_values` must mark the missing ones.
[[nodiscard]] Evidence number_evidence(const Column& column);
[[nodiscard]] OrderEvidence order_evidence(const Column& column, const std::string* format);
/// For each column of a table that is not yet typed.
[[nodiscard]] std::vector<Evidence> gather_evidence(Table& table, const CellRules& rules);

/// For a training table: a column's own cells decide its decimal mark, and else the rest of the
/// file does, if that is of one mind.
void infer_decimal_marks(Table& table, std::span<const Evidence> evidence);

/// Whether these rows are read rightly in the notations that their columns have, whatever the rest
/// of their file holds.
[[nodiscard]] bool confirms_notations(const Table& table, std::span<const Evidence> evidence);
/// Changes training's notations where a file is written another way throughout. Where it mixes two
/// ways, training's stays, and the cells of the other cannot be read.
void follow_file(Table& table, std::span<const Evidence> evidence, Notes& notes);

/// Whether the column looks like counts with a point between thousands: 4.600 beside 991.
[[nodiscard]] bool may_have_thousands_points(const Column& column, char separator);

}  // namespace vnet
