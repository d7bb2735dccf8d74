#pragma once

#include <vector>

#include "vnet/data/schema/rules.hpp"

namespace vnet {

// Tables that are a record over time, and whose model will meet later rows.

/// Whether its dates make the table a series. Either each key has a row for most dates of its life,
/// or the rows follow the dates and the target depends on them.
[[nodiscard]] bool is_time_of_series(const Column& time, const RuleInput& input);
/// The same for a number of years, which may have a fraction, or its month in another column.
[[nodiscard]] bool is_year_of_series(const Column& years, const RuleInput& input);

// Whole numbers that are codes, whose size means nothing.

/// Whether it has recurring numbers so long that a double would merge them with their neighbours.
[[nodiscard]] bool holds_long_codes(const Column& column, const RuleInput& input);

/// Whether its whole numbers recur, and its name or their pattern shows that they are codes.
[[nodiscard]] bool behaves_as_codes(const Column& column, const RuleInput& input);
/// Whether they recur and their order says nothing about the target, which is as true of codes as
/// of a quantity that each row of a group repeats.
[[nodiscard]] bool could_be_codes(const Column& column, const RuleInput& input);

// Columns of many different texts.

/// Whether it has many different sentences. Names, addresses and titles are none.
[[nodiscard]] bool is_prose(const Column& column, const RuleInput& input);

/// Whether it is prose whose words clearly lower the out-of-fold error that the other features
/// leave.
[[nodiscard]] bool is_telling_prose(const Column& column, const RuleInput& input);

/// Whether it has phrases, such as names or titles, and no feature has anything better.
[[nodiscard]] bool is_last_resort(const Column& column, const RuleInput& input);

// Columns that only identify their rows, or by which held-out rows would be told their targets.

/// Whether over nine tenths of its texts are different.
[[nodiscard]] bool has_unique_texts(const Column& column, const RuleInput& input);
/// Whether it is named like an id, and its whole numbers repeat too seldom to learn from.
[[nodiscard]] bool is_an_id(const Column& column, const RuleInput& input);
/// Whether it counts the rows, and so tells where in a sorted file a row stood.
[[nodiscard]] bool is_a_counter(const Column& column, const RuleInput& input);
/// Whether it equals a target, or has its classes under other names.
[[nodiscard]] bool copies_target(const Column& column, const RuleInput& input);
/// Whether it is named like an id, and each of its values has several rows and one target.
[[nodiscard]] bool is_an_id_of_groups(const Column& column, const RuleInput& input);
/// Whether it is named like an id of persons or subjects, and repeats. The target plays no part.
[[nodiscard]] bool is_a_repeating_subject(const Column& column, const RuleInput& input);

/// Says so of each feature that settles a target by itself. It may well be known in time.
void note_decisive_columns(const Table& table, Notes& notes);

}  // namespace vnet
