#pragma once

#include "vnet/data/table/table.hpp"
#include "vnet/spec/data_spec.hpp"

// Targets that could mean two things. A refusal names the option that settles it.
namespace vnet {

/// Whether a few whole numbers thin out towards an end, or mostly have one row each, as the values
/// of a quantity do and classes do not.
[[nodiscard]] bool is_shaped_like_a_count(const Table& table, const Column& target);

/// A number far from all others that recurs, or is written as markers of gaps are, such as -9999.
void refuse_sentinels(const Table& table, const Column& target, const CellRules& rules);

/// Among labels, a usual marker of gaps that could be a class, such as NA beside EU.
void refuse_marker_like_a_class(const Table& table, const Column& target, const CellRules& rules);

/// Whole numbers that would be taken for a quantity, but recur and lie apart as codes do.
void refuse_codes_as_quantity(const Table& table, const Column& target);

/// Whole numbers that are stored as strings, of more values than would be taken for classes.
void refuse_quantity_as_codes(const Table& table, const Column& target, std::size_t most_classes);

}  // namespace vnet
