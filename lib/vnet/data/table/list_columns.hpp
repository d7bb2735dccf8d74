#pragma once

#include "vnet/data/table/table.hpp"
#include "vnet/data/table/type_inference.hpp"

// Finding the columns whose cells are lists, and spreading them out into columns of numbers.
namespace vnet {

/// Whether nearly all of its cells are lists of numbers of one length.
[[nodiscard]] bool holds_vectors(const Column& column);
/// Whether they are lists in brackets, whose items recur.
[[nodiscard]] bool holds_listed_tags(const Column& column);
/// Whether they have a separator between items that recur in any place. The parts of an address or
/// of a name each keep their own place.
[[nodiscard]] bool holds_separated_tags(const Column& column);

/// Replaces each typed column of lists by a column for each part. A list whose parts are not known
/// yet gets them from these cells. Cells that are taken as gaps are counted in `bad_cells`.
void spread_lists(Table& table, const Typing& typing, BadCellCounts& bad_cells);

}  // namespace vnet
