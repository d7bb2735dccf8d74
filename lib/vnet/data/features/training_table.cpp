#include "vnet/data/features/training_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "vnet/data/features/screening.hpp"
#include "vnet/data/io/column_names.hpp"
#include "vnet/data/io/table_reader.hpp"
#include "vnet/data/table/type_inference.hpp"

namespace vnet {
namespace {

using Positions = std::set<std::size_t>;

Positions as_set(const std::vector<std::size_t>& positions) {
  return {positions.begin(), positions.end()};
}

std::vector<std::size_t> find_targets(const Heading& heading, const ColumnNames& names,
                                      const DataSpec& data) {
  if (heading.traits.holds_images && heading.labels == 0) {
    throw Error(Failure::usage, heading.source + " holds images, which need their labels",
                R"(add --labels FILE, or write {"images": ..., "labels": ...} in the config)");
  }
  if (heading.labels > 0 &&
      (data.target.empty() || data.target == std::vector{heading.labels_name})) {
    std::vector<std::size_t> labels(heading.labels);
    std::iota(labels.begin(), labels.end(), heading.names.size() - labels.size());
    return labels;
  }
  if (data.target.empty()) {
    throw Error(Failure::usage, "no target is named for " + heading.source,
                "pass --target or set data.target; " + names.listing());
  }
  const std::vector<std::size_t> targets = names.resolve_all(data.target, "data.target");
  for (const std::string& word : data.target) {
    const auto position = names.named(word);
    if (!position || std::ranges::count(heading.repeated, heading.names[*position]) == 0) continue;
    throw Error(
        Failure::usage,
        fmt::format("data.target: {} has several columns named {}", heading.source, quote(word)),
        fmt::format("rename one, or name the target by its number: the first is {}",
                    *position + 1));
  }
  return targets;
}

// A key that fits no column is a slip that would otherwise pass in silence.
void check_cell_rules(const CellRules& rules, const Heading& heading, const ColumnNames& names) {
  const auto check = [&](const auto& by_column, std::string_view key) {
    for (const auto& entry : by_column) {
      const std::size_t position = names.resolve(entry.first, key).front();
      if (matches(case_folded(entry.first), case_folded(heading.names[position]))) continue;
      throw Error(Failure::usage,
                  fmt::format("{}: {} is not a column's name", key, quote(entry.first)),
                  "write " + quote(heading.names[position]));
    }
  };
  check(rules.missing, "data.missing");
  check(rules.date_format, "data.date_format");
}

Constraints find_constraints(const ColumnNames& names, const DataSpec& data) {
  Constraints constraints;
  for (const auto& [name, direction] : data.monotone) {
    for (const std::size_t position : names.resolve(name, "data.monotone")) {
      if (constraints.directions.emplace(position, direction).first->second != direction)
        throw Error(Failure::usage, "data.monotone gives " + quote(name) + " both directions",
                    "name each column once");
    }
  }
  if (data.exposure) constraints.exposure = names.resolve_one(*data.exposure, "data.exposure");
  return constraints;
}

// Returns their positions.
Positions check_constrained(const Constraints& constraints, const Selection& selection,
                            const Heading& heading) {
  Positions positions;
  const auto check = [&](std::size_t position, const char* key) {
    const auto found = std::ranges::find(selection.columns, position, &Column::position);
    if (found == selection.columns.end() || found->role != Role::feature ||
        found->kind == ColumnKind::category)
      throw Error(Failure::usage,
                  fmt::format("{}: {} is not among the features that are numbers", key,
                              quote(heading.names[position])),
                  "name a column of numbers that is no target or weight, and that is not ignored");
    positions.insert(position);
  };
  for (const auto& entry : constraints.directions) check(entry.first, "data.monotone");
  if (constraints.exposure) check(*constraints.exposure, "data.exposure");
  return positions;
}

struct Choice {
  Selection selection;
  Positions requested;  // features that the user asked for, and that screening must keep
  Positions settled;    // columns whose kind the user gave
  std::vector<LeftOut> left_out;
  Constraints constraints;
};

Choice choose_columns(const Heading& heading, const DataSpec& data, const Scale& scale) {
  const ColumnNames names(heading);
  const std::vector<std::size_t> targets = find_targets(heading, names, data);
  check_cell_rules(data.cells, heading, names);
  const Positions listed = as_set(names.resolve_all(data.features, "data.features"));
  const Positions ignored = as_set(names.resolve_all(data.ignore, "data.ignore"));
  const Positions categorical = as_set(names.resolve_all(data.categorical, "data.categorical"));
  const Positions numeric = as_set(names.resolve_all(data.numeric, "data.numeric"));
  const Positions text = as_set(names.resolve_all(data.text, "data.text"));
  Choice choice;
  choice.constraints = find_constraints(names, data);
  std::vector<Column> others;
  Positions taken = as_set(targets);
  const auto column = [&](std::size_t position, Role role) {
    Column made{heading.names[position], position, role};
    made.is_free_text = role == Role::feature && text.contains(position);
    if (categorical.contains(position) || made.is_free_text) made.kind = ColumnKind::category;
    if (!numeric.contains(position)) return made;
    if (made.kind)
      throw Error(Failure::usage,
                  fmt::format("data.numeric: column {} is also listed as categories or text",
                              quote(made.name)),
                  "list it only once");
    made.kind = ColumnKind::number;
    return made;
  };
  for (const std::size_t position : targets) others.push_back(column(position, Role::target));
  if (data.weight) {
    others.push_back(column(names.resolve_one(*data.weight, "data.weight"), Role::weight));
    others.back().kind = ColumnKind::number;
    taken.insert(others.back().position);
  }
  std::optional<std::size_t> group;
  if (data.split.by != SplitSpec::By::chance) {
    others.push_back(column(names.resolve_one(data.split.column, "data.split"), Role::split));
    if (data.split.has_keys()) {
      others.back().kind = ColumnKind::category;
      group = others.back().position;
    }
  }

  const bool plain_scale = scale.kind == Scale::Kind::none ||
                           (scale.kind == Scale::Kind::divide && suits_bytes(scale.divisor));
  choice.selection.pixels = heading.holds_bytes && plain_scale && listed.empty() &&
                            ignored.empty() && categorical.empty() && data.cells.missing.empty() &&
                            data.target.empty() && others.size() == targets.size();
  for (std::size_t i = 0; i < heading.names.size() && !choice.selection.pixels; ++i) {
    if (taken.contains(i)) continue;
    if (ignored.contains(i)) {
      choice.left_out.push_back({heading.names[i], "in data.ignore"});
    } else if (!listed.empty() && !listed.contains(i) && !text.contains(i) &&
               i != choice.constraints.exposure) {
      choice.left_out.push_back({heading.names[i], "not in data.features"});
    } else if (i == group && listed.empty()) {
      choice.left_out.push_back({heading.names[i], fmt::format("the {}s of data.split",
                                                               SplitSpec::names(data.split.by))});
    } else {
      choice.selection.columns.push_back(column(i, Role::feature));
    }
  }
  choice.selection.columns.insert(choice.selection.columns.end(), others.begin(), others.end());
  for (const Positions* kind : {&categorical, &numeric, &text})
    choice.settled.insert(kind->begin(), kind->end());
  choice.settled.merge(check_constrained(choice.constraints, choice.selection, heading));
  choice.requested = listed;
  choice.requested.insert(choice.settled.begin(), choice.settled.end());
  return choice;
}

std::vector<std::string> named_columns(const DataSpec& data) {
  std::vector<std::string> names{data.split.column, data.weight.value_or(""),
                                 data.exposure.value_or("")};
  for (const auto* list :
       {&data.features, &data.ignore, &data.categorical, &data.numeric, &data.text})
    names.insert(names.end(), list->begin(), list->end());
  return names;
}

void note_dim_images(const Table& table, Notes& notes) {
  constexpr int dim = 64;
  if (std::ranges::any_of(table.pixels->storage(), [](std::uint8_t byte) { return byte >= dim; }))
    return;
  const int highest = std::ranges::max(table.pixels->storage());
  if (highest > 0)
    notes.notice(
        {Topic::settings},
        fmt::format("the bytes of {} go up to only {}, but are divided by 255; --set data.scale={} "
                    "may train much better",
                    table.source, highest, highest));
}

bool ends_with_sum(const Column& column) {
  double sum = 0;
  const std::size_t last = column.cells.size() - 1;
  for (std::size_t row = 0; row < last; ++row)
    sum += column.is_missing(row) ? 0 : column.value(row);
  return std::abs(sum - column.value(last)) <= 1e-6 * std::abs(sum);
}

}  // namespace

bool suits_bytes(double divisor) {
  return divisor >= 1e-6 && divisor <= 1e6 && static_cast<float>(divisor) == divisor;
}

void check_rows(const Table& table, const Dialect& dialect) {
  if (table.rows == 0) throw no_rows(table.source);
  constexpr std::size_t rows_past_coincidence = 10;
  if (dialect.skip_footer || table.subsample || !table.traits.is_text ||
      table.rows < rows_past_coincidence)
    return;
  std::size_t sums = 0;
  for (const Column& column : table.columns) {
    const double last = column.value(table.rows - 1);
    if (column.kind != ColumnKind::number || column.role == Role::segment || std::isnan(last))
      continue;
    if (!ends_with_sum(column)) return;
    if (last != 0) ++sums;
  }
  if (sums > 1) throw footer_error(table.source, table.lines.back(), "it is the sum of the others");
}

TrainingTable read_training_table(const Source& source, const DataSpec& data, Inputs inputs,
                                  Extent extent, std::size_t threads, Notes& notes) {
  const auto reader = open_table(source, data.dialect,
                                 {.names = data.target, .requested = named_columns(data)}, notes);
  const Heading& heading = reader->heading();

  const Scale scale =
      data.scale.value_or(heading.holds_bytes ? Scale{Scale::Kind::divide, 255} : Scale{});
  Choice choice = choose_columns(heading, data, scale);
  if (!heading.is_named && heading.traits.is_text && !data.dialect.header.has_value()) {
    notes.notice(
        {Topic::layout},
        fmt::format(
            "{} has no header, so its columns are named 1 to {}; data.header overrides this",
            heading.source, heading.names.size()));
  }

  choice.selection.extent = extent;
  Table table = read_table(*reader, choice.selection, threads);
  if (table.pixels && !data.scale && table.pixels->size() > 0) note_dim_images(table, notes);
  const bool recognises = inputs == Inputs::recognised && !heading.traits.holds_images;
  Recognised recognised;
  if (recognises) recognised.dates = recognise_dates(table, data.cells, notes);
  const CellRules rules = recognised.added_to(data).cells;
  type_columns(table, {.rules = rules, .decimal = data.dialect.decimal, .task = data.task}, notes);
  check_rows(table, data.dialect);
  if (recognises) recognise_features(table, choice.settled, data, recognised, notes);
  if (!heading.traits.holds_images)
    screen_features(table, choice.requested, choice.left_out, notes);
  if (!table.pixels && table.with_role(Role::feature).empty()) {
    throw Error(Failure::file, heading.source + " has no column left to learn from",
                heading.names.size() == 1 ? "it was read as one column; set data.separator"
                : data.features.empty()
                    ? "name some in data.features, or ignore fewer"
                    : "those in data.features are all targets, weights or ignored; name others");
  }
  return {.table = std::move(table),
          .file_columns = heading.names.size(),
          .scale = scale,
          .left_out = std::move(choice.left_out),
          .recognised = std::move(recognised),
          .constraints = std::move(choice.constraints)};
}

}  // namespace vnet
