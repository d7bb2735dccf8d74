#pragma once

#include "vnet/data/table/table.hpp"

// Times with a zone are read in UTC, and those without as they stand, so the two must not meet.
namespace vnet {

/// For a typed column of dates in training. Refuses one that has times of both kinds.
void infer_zone_rule(const Table& table, Column& column);

/// For the typed time of a series in training. If its zones are those of one place, its times then
/// keep to that place's clock, which people's habits follow through summer time.
void keep_local_clock(Column& column);

/// The days to add to a time that was read in UTC, by the `utc_offset` of its column's notation.
[[nodiscard]] double summer_time_in(std::string_view text, const Notation& notation);

/// Refuses a time that breaks the rule of the column's notation.
void check_zones(const Table& table, const Column& column);

}  // namespace vnet
