#include "vnet/data/schema/statements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "vnet/data/io/column_names.hpp"

namespace vnet {
namespace {

// What one key says about one column.
struct Claim {
  std::string_view key;
  ColumnEntry entry{};
  Naming naming = Naming::in_full;  // A claim by a pattern has none.
  bool is_constraint = false;

  [[nodiscard]] bool is_full() const { return naming != Naming::unnamed; }
  [[nodiscard]] bool keeps() const { return is_full() && !entry.is_ignored; }
};
using Claims = std::vector<Claim>;

bool is_pattern(const std::string& word, const ColumnNames& names) {
  return word.find('*') != std::string::npos && !names.named(word);
}

// Each key that mentions columns, with what it claims of them.
std::vector<std::pair<std::string, Claim>> claims_in(const DataSpec& data) {
  std::vector<std::pair<std::string, Claim>> claims;
  const auto add = [&](std::span<const std::string> words, const Claim& claim) {
    for (const std::string& word : words) claims.emplace_back(word, claim);
  };
  for (const auto& [word, entry] : data.columns)
    claims.emplace_back(word, Claim{"data.columns", entry});
  std::ranges::stable_partition(claims, [](const auto& claim) { return claim.first != "*"; });
  add(data.features, {"data.features", {}, Naming::as_a_feature});
  add(data.keys, {"data.keys", {}, Naming::as_a_feature});
  add(data.ignore, {"data.ignore", {.is_ignored = true}});
  add(data.categorical, {"data.categorical", {.kind = ColumnKind::category}});
  add(data.numeric, {"data.numeric", {.kind = ColumnKind::number}});
  add(data.text, {"data.text", {.kind = ColumnKind::text}});
  for (const auto& entry : data.monotone)
    claims.emplace_back(entry.first, Claim{"data.monotone", {}, Naming::in_full, true});
  if (data.exposure)
    claims.emplace_back(*data.exposure, Claim{"data.exposure", {}, Naming::as_a_feature, true});
  return claims;
}

// The full names of each column come first. Of one key's patterns, the first that fits counts.
std::vector<Claims> claims_by_column(const DataSpec& data, const Heading& heading) {
  const ColumnNames names(heading);
  std::vector<Claims> columns(heading.names.size());
  for (auto [word, claim] : claims_in(data)) {
    if (is_pattern(word, names)) claim.naming = Naming::unnamed;
    for (const std::size_t position : names.resolve(word, claim.key)) {
      Claims& own = columns[position];
      if (claim.is_full() || std::ranges::count(own, claim.key, &Claim::key) == 0)
        own.push_back(claim);
    }
  }
  for (const std::vector<std::string>& listed : data.statistics.listed) {
    for (const std::string& word : listed) {
      if (const auto position = names.named(word))
        columns[*position].push_back({"data.statistics"});
    }
  }
  for (Claims& own : columns) std::ranges::stable_partition(own, &Claim::is_full);
  return columns;
}

Error disagreement(std::string_view first, std::string_view second, const std::string& column,
                   const std::string& how) {
  return {Failure::usage,
          fmt::format("{} and {} disagree about column {}: {}", first, second, quote(column), how),
          "list it only once"};
}

void state_kind_of(Statement& statement, const Claims& claims, const std::string& name,
                   const DataSpec& data) {
  const auto first =
      std::ranges::find_if(claims, [](const Claim& claim) { return claim.entry.kind.has_value(); });
  if (first == claims.end()) return;
  const auto refuse_other = [&](std::string_view key, ColumnKind kind) {
    if (kind == first->entry.kind) return;
    throw disagreement(first->key, key, name,
                       fmt::format("{} or {}", column_kind_names(first->entry.kind.value()),
                                   column_kind_names(kind)));
  };
  for (const Claim& other : claims) {
    if (other.entry.kind && other.is_full() == first->is_full())
      refuse_other(other.key, *other.entry.kind);
  }
  for (const auto& entry : data.cells.date_format) {
    if (first->is_full() && entry.first == name) refuse_other("data.date_format", ColumnKind::date);
  }
  if (first->entry.decimal && data.dialect.decimal && first->entry.decimal != data.dialect.decimal)
    throw disagreement(first->key, "data.decimal", name, "a decimal point or a comma");
  statement = {first->entry, first->key};
}

// A key that gives the kind of a target, a weight or the split's column does not ask for an input.
Statement statement_of(const Claims& claims, const std::string& name, const DataSpec& data,
                       bool has_other_role) {
  Statement statement;
  state_kind_of(statement, claims, name, data);
  for (const Claim& claim : claims) {
    if (claim.keeps()) statement.naming = std::max(statement.naming, claim.naming);
    statement.is_constrained = statement.is_constrained || claim.is_constraint;
    statement.is_key = statement.is_key || claim.key == "data.keys";
    if (claim.is_constraint && statement.key.empty()) statement.key = claim.key;
  }
  const auto keeper = std::ranges::find_if(claims, &Claim::keeps);
  const auto ignorer =
      std::ranges::find_if(claims, [](const Claim& claim) { return claim.entry.is_ignored; });
  const bool is_ignored = ignorer != claims.end() && (ignorer->is_full() || keeper == claims.end());
  // Free text, keys and an exposure need not be repeated in data.features.
  const bool is_listed = data.features.empty() || std::ranges::any_of(claims, [](const Claim& c) {
                           return c.key == "data.features" || c.key == "data.exposure" ||
                                  c.key == "data.keys" ||
                                  (c.is_full() && c.entry.kind == ColumnKind::text);
                         });
  if (!is_ignored && is_listed) return statement;
  statement.key = is_ignored ? ignorer->key : "data.features";
  if (keeper != claims.end() && !has_other_role)
    throw disagreement(keeper->key, statement.key, name,
                       "the first keeps it in, and the second leaves it out");
  statement.is_ignored = true;
  statement.naming = Naming::unnamed;
  return statement;
}

std::vector<std::size_t> find_targets(const Heading& heading, const ColumnNames& names,
                                      const DataSpec& data) {
  if (data.task == Task::reconstruction) {
    if (data.target.empty()) return {};
    throw Error(Failure::usage, "a reconstruction has no target, since it gives back its inputs",
                "leave the target out, and put a column of labels in data.ignore");
  }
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

bool is_only_for_features(ColumnKind kind) { return kind == ColumnKind::text || is_list(kind); }

// Returns the column as it is to be read.
Column column_to_read(const ColumnSpec& spec, std::size_t position, Role role) {
  Column column{spec.name, position, role};
  const Statement& stated = spec.stated;
  if (stated.kind && (role == Role::feature || !is_only_for_features(*stated.kind)))
    column.state_kind(*stated.kind);
  column.may_be_codes = stated.also_codes && role == Role::feature;
  column.notation.decimal = stated.decimal;
  if (stated.date_order) column.notation.date_order = static_cast<std::size_t>(*stated.date_order);
  return column;
}

// Returns the columns that are read for another end than to be an input.
std::vector<Column> state_roles(Schema& schema, const DataSpec& data, const Heading& heading,
                                std::span<const std::size_t> targets) {
  const ColumnNames names(heading);
  std::vector<Column> columns;
  const auto add = [&](std::size_t position, Role role, const char* key, bool may_be_input) {
    ColumnSpec& spec = schema.columns[position];
    const Statement& stated = spec.stated;
    const bool fits =
        role == Role::weight
            ? stated.kind == ColumnKind::number
            : may_be_input || !is_only_for_features(stated.kind.value_or(ColumnKind::number));
    if (stated.kind && stated.naming != Naming::unnamed && role != Role::split && !fits)
      throw disagreement(
          key, stated.key, spec.name,
          fmt::format("a {} cannot be a {}", role_names(role), column_kind_names(*stated.kind)));
    columns.push_back(column_to_read(spec, position, role));
    spec.is_input = spec.is_input && may_be_input;
    if (spec.role == Role::target) return;
    spec.role = role;
    spec.decide(Origin::user, fmt::format("in {}", key));
  };
  for (const std::size_t position : targets) add(position, Role::target, "data.target", false);
  if (data.weight) {
    add(names.resolve_one(*data.weight, "data.weight"), Role::weight, "data.weight", false);
    columns.back().kind = ColumnKind::number;
  }
  for (const std::string& name : data.split.columns()) {
    const std::size_t position = names.resolve_one(name, "data.split");
    // The groups of new rows are new too, so they are an input only on request.
    add(position, Role::split, "data.split",
        !data.split.has_keys() || schema.columns[position].stated.naming != Naming::unnamed);
    if (data.split.has_keys()) columns.back().kind = ColumnKind::category;
  }
  return columns;
}

Constraints state_constraints(Schema& schema, const DataSpec& data, const ColumnNames& names) {
  const auto check = [&](const ColumnSpec& column, const char* key) {
    if (column.is_input && !is_textual(column.kind.value_or(ColumnKind::number))) return;
    throw Error(
        Failure::usage,
        fmt::format("{}: {} is not among the features that are numbers", key, quote(column.name)),
        "name a column of numbers that is no target or weight, and that is not ignored");
  };
  Constraints constraints;
  for (const auto& [word, given] : data.monotone) {
    for (const std::size_t position : names.resolve(word, "data.monotone")) {
      if (is_pattern(word, names) && !schema.columns[position].is_input) continue;
      check(schema.columns[position], "data.monotone");
      Monotone& known = constraints.directions.emplace(position, given).first->second;
      known.is_forced = known.is_forced || given.is_forced;
      if (known.direction != given.direction)
        throw Error(Failure::usage, "data.monotone gives " + quote(word) + " both directions",
                    "name each column once");
    }
  }
  if (!data.exposure) return constraints;
  constraints.exposure = names.resolve_one(*data.exposure, "data.exposure");
  ColumnSpec& exposure = schema.columns[*constraints.exposure];
  check(exposure, "data.exposure");
  exposure.role = Role::exposure;
  exposure.decide(Origin::user, "in data.exposure");
  return constraints;
}

}  // namespace

std::vector<Statement> statements_in(const DataSpec& data, const Heading& heading) {
  const ColumnNames names(heading);
  std::vector<bool> has_other_role(heading.names.size());
  std::vector<std::string> words = data.target;
  if (data.weight) words.push_back(*data.weight);
  std::ranges::copy(data.split.columns(), std::back_inserter(words));
  for (const std::string& word : words) {
    for (const std::size_t position : names.find(word)) has_other_role[position] = true;
  }
  std::vector<Statement> statements;
  for (const Claims& claims : claims_by_column(data, heading)) {
    const std::size_t i = statements.size();
    statements.push_back(
        statement_of(claims, heading.names[i], data,
                     has_other_role[i] || i + heading.labels >= heading.names.size()));
  }
  return statements;
}

StatedSchema stated_schema(const DataSpec& data, const Heading& heading) {
  const ColumnNames names(heading);
  const std::vector<std::size_t> targets = find_targets(heading, names, data);
  StatedSchema stated{{.split = data.split}};
  std::vector<ColumnSpec>& columns = stated.schema.columns;
  for (const Statement& statement : statements_in(data, heading))
    columns.push_back(stated_column(heading.names[columns.size()], statement));
  for (ColumnSpec& label : std::span(columns).last(targets.empty() ? heading.labels : 0))
    label = {.name = label.name, .role = Role::left_out, .reason = "a label", .is_input = false};
  check_cell_rules(data.cells, heading, names);
  const std::vector<Column> others = state_roles(stated.schema, data, heading, targets);
  stated.constraints = state_constraints(stated.schema, data, names);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].is_input)
      stated.selection.columns.push_back(column_to_read(columns[i], i, Role::feature));
  }
  std::ranges::copy(others, std::back_inserter(stated.selection.columns));
  return stated;
}

ColumnSpec stated_column(const std::string& name, const Statement& statement) {
  ColumnSpec column{.name = name, .is_input = !statement.is_ignored, .stated = statement};
  if (statement.is_ignored) {
    column.role = Role::left_out;
  } else {
    column.kind = statement.kind;
  }
  if (!statement.key.empty())
    column.decide(
        Origin::user,
        fmt::format("{}in {}", statement.key == "data.features" ? "not " : "", statement.key));
  return column;
}

std::vector<std::string> mentioned_columns(const DataSpec& data) {
  std::vector<std::string> words{data.split.column, data.split.finer_column,
                                 data.weight.value_or("")};
  for (const auto& claim : claims_in(data)) words.push_back(claim.first);
  return words;
}

}  // namespace vnet
