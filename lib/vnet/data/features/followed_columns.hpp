#pragma once

#include <vector>

#include "vnet/data/features/panel_rows.hpp"

namespace vnet {

/// Gives a trend to each number with which the target moves in a straight line from row to row. The
/// baseline then follows that number at once, and beyond its range. Changes are compared, since any
/// two rising levels would agree, and a slope from the earlier rows must hold in the later ones.
[[nodiscard]] std::vector<Feature> with_followed_columns(const Preprocessing& preprocessing,
                                                         const Panel& panel, const Table& table,
                                                         const SeriesRows& placed,
                                                         const RowList& rows);

}  // namespace vnet
