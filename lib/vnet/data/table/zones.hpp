#pragma once

#include "vnet/data/table/table.hpp"

// Times with a zone are read in UTC, and those without as they stand, so the two must not meet.
namespace vnet {

/// For a typed column of dates in training. Refuses one that has times of both kinds.
void infer_zone_rule(const Table& table, Column& column);

/// Refuses a time that breaks the rule of the column's notation.
void check_zones(const Table& table, const Column& column);

}  // namespace vnet
