#pragma once

#include "vnet/data/schema/rules.hpp"

// Columns that only identify their rows, or by which held-out rows would be told their targets.
namespace vnet {

/// Whether over nine tenths of its texts are different.
[[nodiscard]] bool has_unique_texts(const Column& column, const RuleInput& input);
/// Whether it is named like an id, or not at all, and nearly all of its whole numbers differ.
[[nodiscard]] bool is_an_id(const Column& column, const RuleInput& input);
/// Whether it counts the rows, and so tells where in a sorted file a row stood.
[[nodiscard]] bool is_a_counter(const Column& column, const RuleInput& input);
/// Whether it equals a target, or has its classes under other names.
[[nodiscard]] bool copies_target(const Column& column, const RuleInput& input);
/// Whether it is named like an id, and each of its values has several rows and one target.
[[nodiscard]] bool is_an_id_of_groups(const Column& column, const RuleInput& input);

/// Says so of each feature that settles a target by itself. It may well be known in time.
void note_decisive_columns(const Table& table, Notes& notes);

}  // namespace vnet
