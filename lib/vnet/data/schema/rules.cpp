#include "vnet/data/schema/rules.hpp"

#include <algorithm>
#include <array>

#include "vnet/data/schema/predicates.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/kinds.hpp"
#include "vnet/data/table/list_columns.hpp"
#include "vnet/data/table/missing.hpp"
#include "vnet/data/table/odd_cells.hpp"

namespace vnet {
namespace {

constexpr const char* compact_date_format = "%Y%m%d";

bool has_open_format(const Column& column, const RuleInput& input) {
  return !column.holds_texts() && !column.types.days &&
         value_for(input.data.cells.date_format, column.name) == nullptr;
}

template <const char* const& format>
bool counts_time(const Column& column, const RuleInput& input) {
  return has_open_format(column, input) && counts_time_in(column, format);
}

bool holds_compact_dates(const Column& column, const RuleInput& input) {
  // One number of eight digits in a few hundred is a date by chance.
  constexpr std::size_t fewest_dates = 3;
  return has_open_format(column, input) && has_numbers_in_format(column, compact_date_format) &&
         (column.kind || summarize_numbers(column.cells).distinct >= fewest_dates);
}

template <bool (*holds)(const Column&)>
bool is_list_like(const Column& column, const RuleInput& /*input*/) {
  return column.role == Role::feature && !column.kind && holds(column);
}

bool holds_groups_of_split(const Column& column, const RuleInput& input) {
  return !input.has_fixed_inputs && input.data.split.has_keys() && input.splits_by(column);
}

// A config that holds rows out from a date, or that has a horizon or keys, says that it is a
// series.
bool is_only_date_of_stated_series(const Column& column, const RuleInput& input) {
  const DataSpec& data = input.data;
  return column.kind == ColumnKind::date &&
         (data.test.is_dated() || data.validation.is_dated() || data.horizon > 0 ||
          !data.keys.empty()) &&
         std::ranges::count(input.table.with_role(Role::feature), column.kind, &Column::kind) == 1;
}

bool is_time_beside_groups(const Column& column, const RuleInput& input) {
  return input.data.split.has_keys() && is_time_of_series(column, input);
}

bool is_empty(const Column& column, const RuleInput& input) {
  return column.count_missing() == input.table.rows;
}

bool is_empty_and_unnamed(const Column& column, const RuleInput& input) {
  return column.name.starts_with("Unnamed: ") && is_empty(column, input);
}

constexpr std::string_view note_on_codes =
    "the whole numbers of {0} behave as codes, so they are read as categories; data.numeric would "
    "keep them numbers";
constexpr std::string_view note_on_tags =
    "{0}: lists of tags, each of which is learned from; data.categorical would read whole cells";
constexpr std::string_view note_on_series =
    "the rows are a series along {0}, so the latest ones are held out and scored; data.split "
    "overrules this";

using enum Rule::Sees;

constexpr std::array ordered_rules{
    // These correct how cells are read, which all later rules rely on.
    Rule{.sees = cells,
         .applies = is_list_like<holds_vectors>,
         .reason = "lists of numbers of one length",
         .kind = ColumnKind::vector,
         .note = "{0}: lists of numbers of one length, which are read as a vector"},
    Rule{.sees = cells,
         .applies = is_list_like<holds_listed_tags>,
         .reason = "lists of items that recur",
         .kind = ColumnKind::tags,
         .note = note_on_tags},
    Rule{.sees = cells,
         .applies = is_list_like<holds_separated_tags>,
         .reason = "items that recur, with a separator between them",
         .kind = ColumnKind::tags,
         .needs_recipe = true,
         .note = note_on_tags},
    Rule{.sees = cells,
         .applies = holds_compact_dates,
         .reason = "dates such as 20240131",
         .kind = ColumnKind::date,
         .date_format = compact_date_format,
         .needs_recipe = true,
         .note = "{0}: read as dates such as 20240131; data.numeric would read numbers"},
    Rule{.sees = cells,
         .applies = counts_time<excel_days_format>,
         .reason = "dates as Excel's serial days",
         .kind = ColumnKind::date,
         .date_format = excel_days_format,
         .needs_recipe = true,
         .note = "{0}: read as dates in Excel's serial days; data.numeric would read numbers"},
    Rule{.sees = cells,
         .applies = counts_time<unix_seconds_format>,
         .reason = "dates as Unix seconds",
         .kind = ColumnKind::date,
         .date_format = unix_seconds_format,
         .needs_recipe = true,
         .note = "{0}: read as dates in Unix seconds; data.numeric would read numbers"},
    Rule{.sees = cells,
         .applies = counts_time<unix_milliseconds_format>,
         .reason = "dates as Unix milliseconds",
         .kind = ColumnKind::date,
         .date_format = unix_milliseconds_format,
         .needs_recipe = true,
         .note = "{0}: read as dates in Unix milliseconds; data.numeric would read numbers"},
    Rule{.sees = all_targets,
         .applies = holds_long_codes,
         .reason = "whole numbers of over 15 digits that recur",
         .kind = ColumnKind::category,
         .needs_recipe = true,
         .note = note_on_codes},

    // These choose the split. The first that applies wins.
    Rule{.sees = all_targets,
         .applies = is_an_id_of_groups,
         .reason = "an id that repeats and settles the target",
         .split = SplitSpec::By::group,
         .yields_to = Naming::as_a_feature,
         .refuses_fixed_inputs = true,
         .topic = Topic::leak,
         .note = "each value of {0} has several rows and one target, so its rows are held out "
                 "together; data.split overrules this"},
    Rule{.sees = all_targets,
         .applies = is_time_of_series,
         .reason = "the time of a series",
         .split = SplitSpec::By::time,
         .yields_to = std::nullopt,
         .topic = Topic::held_out_rows,
         .note = note_on_series},
    Rule{.sees = all_targets,
         .applies = is_year_of_series,
         .reason = "the time of a series",
         .split = SplitSpec::By::time,
         .yields_to = std::nullopt,
         .topic = Topic::held_out_rows,
         .note = note_on_series},
    Rule{.sees = all_targets,
         .applies = is_only_date_of_stated_series,
         .reason = "the only date of what the config takes for a series",
         .split = SplitSpec::By::time,
         .yields_to = std::nullopt,
         .topic = Topic::held_out_rows,
         .note = note_on_series},
    Rule{.sees = all_targets,
         .applies = is_a_repeating_subject,
         .reason = "an id of subjects that have several rows",
         .split = SplitSpec::By::group,
         .topic = Topic::held_out_rows,
         .note = "{0} names subjects that have several rows, so the rows of each are held out "
                 "together, and the scores are those of new subjects; data.split overrules this"},
    Rule{.sees = all_targets,
         .applies = is_time_beside_groups,
         .reason = "the time of a series whose groups are held out",
         .topic = Topic::held_out_rows,
         .note = "the rows are a series along {0}, but whole groups are held out, so the scores "
                 "are those of new groups at known times; data.split.time would forecast"},
    Rule{.sees = all_targets,
         .applies = holds_groups_of_split,
         .reason = "an id whose rows are held out together",
         .leaves_out = true,
         .topic = Topic::left_out},

    // These choose encodings, and leave out what would teach nothing or too much.
    Rule{.sees = training_targets,
         .applies = behaves_as_codes,
         .reason = "whole numbers that behave as codes",
         .kind = ColumnKind::category,
         .needs_recipe = true,
         .note = note_on_codes},
    Rule{.sees = training_targets,
         .applies = could_be_codes,
         .reason = "whole numbers that could be a quantity or codes",
         .kind = ColumnKind::number,
         .also_codes = true,
         .needs_recipe = true,
         .note = "the whole numbers of {0} could be a quantity or codes, so they are read as both; "
                 "data.numeric or data.categorical would choose one"},
    Rule{.sees = training_targets,
         .applies = is_telling_prose,
         .reason = "sentences whose words tell about the target",
         .kind = ColumnKind::text,
         .needs_recipe = true,
         .note = "{0}: free text, whose words are learned from; --ignore would leave it out"},
    Rule{.sees = training_targets,
         .applies = is_empty_and_unnamed,
         .reason = "empty and unnamed",
         .leaves_out = true,
         .topic = Topic::left_out},
    Rule{.sees = training_targets,
         .applies = is_an_id,
         .reason = "an id",
         .leaves_out = true,
         .topic = Topic::leak},
    Rule{.sees = training_targets,
         .applies = is_last_resort,
         .reason = "all there is to learn from",
         .kind = ColumnKind::text,
         .note = "{0}: all there is to learn from, so it is read as free text"},
    Rule{.sees = training_targets,
         .applies = is_prose,
         .reason = "sentences whose words add nothing clear",
         .kind = ColumnKind::category,
         .needs_recipe = true,
         .note = "{0}: free text, but its words add nothing clear to the other columns; --text "
                 "would learn from them anyway"},
    Rule{.sees = training_targets,
         .applies = has_unique_texts,
         .reason = "different in nearly every row",
         .leaves_out = true,
         .topic = Topic::left_out},
    Rule{.sees = training_targets,
         .applies = is_a_counter,
         .reason = "a counter of the rows",
         .leaves_out = true,
         .refuses_fixed_inputs = true,
         .topic = Topic::leak},
    Rule{.sees = training_targets,
         .applies = copies_target,
         .reason = "a copy of the target",
         .leaves_out = true,
         .yields_to = Naming::as_a_feature,
         .refuses_fixed_inputs = true,
         .topic = Topic::leak},
    Rule{.sees = training_targets,
         .applies = is_empty,
         .reason = "empty",
         .note = "{0}: empty in every row"},
};
static_assert(std::ranges::is_sorted(ordered_rules, {}, &Rule::sees));

}  // namespace

bool RuleInput::splits_by(const Column& column) const {
  return std::ranges::count(table.with_role(Role::split), column.position, &Column::position) > 0;
}

std::span<const Rule> schema_rules() { return ordered_rules; }

}  // namespace vnet
