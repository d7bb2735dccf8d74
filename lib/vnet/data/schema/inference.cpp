#include "vnet/data/schema/inference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "vnet/data/io/table_reader.hpp"
#include "vnet/data/schema/letter_case.hpp"
#include "vnet/data/schema/predicates.hpp"
#include "vnet/data/schema/rules.hpp"
#include "vnet/data/schema/training_rows.hpp"
#include "vnet/data/series/times.hpp"
#include "vnet/data/table/type_inference.hpp"
#include "vnet/data/table/zones.hpp"

namespace vnet {
namespace {

// The user wins, and this is the only place that says so. A kind that the config gives stays, also
// by a pattern. Only a full name keeps a column in, and each rule says how firm a one it takes.
bool user_overrules(const Rule& rule, const Statement& stated, const DataSpec& data) {
  if (rule.split && !data.split.is_automatic) return true;
  if (rule.leaves_out || rule.split) return rule.yields_to && stated.naming >= *rule.yields_to;
  if (!rule.kind) return false;
  // A rule may still find out how a column of the stated kind is written.
  return stated.kind ? stated.kind != rule.kind || rule.date_format.empty() : stated.is_constrained;
}

// The indices of the table's columns that a rule applies to.
std::vector<std::size_t> columns_for(const Rule& rule, const RuleInput& input, const Schema& schema,
                                     bool has_recipe) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < input.table.columns.size() && !input.table.traits.holds_images; ++i) {
    const Column& column = input.table.columns[i];
    const Statement& stated = schema.columns[column.position].stated;
    const bool is_open = column.role == Role::split
                             ? rule.sees == Rule::Sees::cells
                             : column.role == Role::feature && !column.is_free_text && !column.part;
    // Later times are new values, which only numbers can tell apart.
    const bool would_lose_time = rule.kind && rule.sees != Rule::Sees::cells &&
                                 input.data.split.by == SplitSpec::By::time &&
                                 input.splits_by(column);
    if (!is_open || would_lose_time || (rule.needs_recipe && !has_recipe && !stated.kind) ||
        user_overrules(rule, stated, input.data) || !rule.applies(column, input))
      continue;
    found.push_back(i);
    if (rule.split) break;
  }
  return found;
}

const char* keys_that_keep(const Rule& rule) {
  return rule.yields_to == Naming::as_a_feature ? "data.features" : "data.columns or data.features";
}

void refuse_fixed_input(const Rule& rule, const ColumnSpec& column, FixedInputs fixed) {
  // A named column stays in although the rows are split by it.
  if (fixed == FixedInputs::no || (rule.split && column.stated.naming != Naming::unnamed)) return;
  const bool by_weights = fixed == FixedInputs::by_weights;
  throw Error(Failure::usage,
              fmt::format("column {} is {}, but {} fixes the inputs, so it cannot be left out",
                          quote(column.name), rule.reason,
                          by_weights ? "init_from" : "the first layer's width"),
              fmt::format("{}; if it is a true feature, name it in {}",
                          by_weights ? "train anew without it"
                                     : "put it in data.ignore, and leave that width out",
                          keys_that_keep(rule)));
}

void note_rule(const Rule& rule, const std::vector<std::string>& names, Notes& notes) {
  const bool is_one = names.size() == 1;
  notes.notice(
      {rule.topic, is_one ? names.front() : ""},
      !rule.note.empty()
          ? fmt::format(fmt::runtime(rule.note), quote_list(names))
          : fmt::format("left out {}, {}which is {}; {} brings a column back", quote_list(names),
                        is_one ? "" : "each of ", rule.reason, keys_that_keep(rule)));
}

// Converts a typed column. Its cells still have their spelling, so the file is not read again.
void retype_as_texts(Column& column, const CellRules& rules) {
  if (column.holds_texts()) return;
  column.notation = {};
  read_as_categories(column, rules);
}

class SchemaInference {
 public:
  SchemaInference(Table& table, Schema stated, const SchemaJob& job, Notes& notes)
      : table_(table), schema_(std::move(stated)), job_(job), notes_(notes), data_(job.data) {}

  Schema run() {
    credit_source([](const Column& column) { return column.kind.has_value(); });
    apply_rules(Rule::Sees::cells, truth_, 0);
    type_columns(table_,
                 {.rules = data_.cells, .decimal = data_.dialect.decimal, .task = data_.task},
                 notes_);
    check_rows(table_, data_.dialect);
    credit_source([](const Column& column) {
      return column.types.days ||
             (column.holds_texts() ? column.types.strings : column.types.numbers);
    });
    require_features();
    if (data_.task == Task::reconstruction) {
      apply_rules_without_targets();
    } else if (!table_.traits.holds_images) {
      settle_letter_case(Role::target, truth_);
      targets_ = job_.targets_of(table_);
      truth_ = read_truth(table_, targets_, data_.cells.case_sensitive);
      apply_rules(Rule::Sees::all_targets, truth_, table_.rows);
      keep_clock_of_series();
      apply_rules_to_training_rows();
    }
    record_columns();
    for (const Verdict& verdict : verdicts_) record(verdict);
    require_features();
    std::erase_if(table_.columns, [](const Column& one) { return one.role == Role::left_out; });
    if (!table_.traits.holds_images) note_decisive_columns(table_, notes_);
    schema_.split = data_.split;
    return std::move(schema_);
  }

 private:
  struct Verdict {
    const Rule* rule;
    std::vector<std::size_t> positions;

    bool operator==(const Verdict&) const = default;
  };

  void credit_source(bool (*has_its_type)(const Column&)) {
    for (const Column& column : table_.columns) {
      ColumnSpec& spec = schema_.columns[column.position];
      if (spec.reason.empty() && has_its_type(column))
        spec.decide(Origin::source, "of this type in its source");
    }
  }

  void apply_rules(Rule::Sees sees, const Truth& truth, std::size_t shown_rows) {
    constexpr std::size_t most_probed_rows = 30'000;
    const Probe probe =
        sees == Rule::Sees::training_targets && job_.has_recipe
            ? make_probe(table_, truth, even_sample(all_rows(table_.rows), most_probed_rows),
                         data_.task)
            : Probe{};
    const RuleInput input{
        table_, data_, targets_, truth, shown_rows, probe, job_.fixed_inputs != FixedInputs::no};
    for (const Rule& rule : schema_rules()) {
      if (rule.sees != sees) continue;
      Verdict verdict{&rule, {}};
      for (const std::size_t index : columns_for(rule, input, schema_, job_.has_recipe)) {
        verdict.positions.push_back(table_.columns[index].position);
        apply(rule, index);
      }
      if (!verdict.positions.empty()) verdicts_.push_back(std::move(verdict));
    }
    if (sees == Rule::Sees::training_targets) settle_letter_case(Role::feature, truth);
  }

  void keep_clock_of_series() {
    for (Column& column : table_.columns) {
      if (data_.split.by == SplitSpec::By::time && column.role == Role::feature &&
          column.position == table_.with_role(Role::split).front()->position)
        keep_local_clock(column);
    }
  }

  void settle_letter_case(Role role, const Truth& truth) {
    for (Column& column : table_.columns) {
      if (column.role != role || data_.cells.case_sensitive) continue;
      const std::optional<bool> stated = schema_.columns[column.position].stated.case_sensitive;
      column.notation.cased = role == Role::target
                                  ? cased_labels(column, table_, stated)
                                  : cased_categories(column, table_, truth, data_.task, stated);
    }
  }

  void apply(const Rule& rule, std::size_t index) {
    Column& column = table_.columns[index];
    if (rule.sees == Rule::Sees::training_targets && data_.test.is_share())
      originals_.try_emplace(index, column);
    if (rule.kind && is_textual(*rule.kind) && rule.sees != Rule::Sees::cells)
      retype_as_texts(column, data_.cells);
    if (rule.kind) column.state_kind(*rule.kind);
    if (!rule.date_format.empty())
      data_.cells.date_format.emplace_back(column.name, rule.date_format);
    if (rule.also_codes) column.may_be_codes = true;
    if (rule.leaves_out) column.role = Role::left_out;
    if (!rule.split) return;
    data_.split = {*rule.split, column.name, false};
    Column copy = column;
    copy.role = Role::split;
    if (data_.split.has_keys()) retype_as_texts(copy, data_.cells);
    const Column* const finer =
        rule.split == SplitSpec::By::time ? finer_column_for(column, table_) : nullptr;
    std::vector<Column> copies{std::move(copy)};
    if (finer != nullptr) {
      data_.split.finer_column = finer->name;
      copies.emplace_back(*finer).role = Role::split;
      schema_.columns[finer->position].role = Role::split;
      schema_.columns[finer->position].decide(Origin::inferred, "a part of the time of a series");
    }
    std::ranges::move(copies, std::back_inserter(table_.columns));
  }

  // A random split hashes the features, so a verdict can move the rows that it was reached on. The
  // first verdicts are therefore reached without any target. The rules then see the training rows
  // that the last verdicts give, until those rows confirm them. A column on the edge of a rule may
  // never settle, and then keeps its last verdict.
  void apply_rules_to_training_rows() {
    if (!data_.test.is_share())
      return apply_rules(Rule::Sees::training_targets, truth_, table_.rows);
    constexpr int most_rounds = 5;
    const std::vector<Verdict> settled = verdicts_;
    RowList rows;
    for (int round = 0; round < most_rounds; ++round) {
      if (round > 0)
        rows = training_rows({table_, truth_, targets_, data_, job_.seed}, job_.threads);
      for (auto& [index, column] : std::exchange(originals_, {}))
        table_.columns[index] = std::move(column);
      const std::vector<Verdict> last = std::exchange(verdicts_, settled);
      Truth shown(truth_.shape(), missing_value);
      for (const std::uint32_t row : rows) std::ranges::copy(row_of(truth_, row), &shown(row, 0));
      apply_rules(Rule::Sees::training_targets, shown, rows.size());
      if (round > 0 && verdicts_ == last) return;
    }
  }

  void apply_rules_without_targets() {
    if (table_.traits.holds_images) return;
    targets_ = job_.targets_of(table_);
    apply_rules(Rule::Sees::training_targets, Truth({table_.rows, 1}, missing_value), 0);
  }

  void record_columns() {
    for (const Column& column : table_.columns) {
      ColumnSpec& spec = schema_.columns[column.position];
      if (column.role == Role::left_out) spec.is_input = false;
      if (column.role == Role::split && spec.is_input) continue;  // Its feature has come first.
      spec.kind = column.source_kind();
      spec.notation = column.notation;
      spec.also_codes = column.may_be_codes;
      if (spec.reason.empty())
        spec.reason =
            column.holds_texts() ? "texts or codes" : fmt::format("mostly {}s", spec.kind_name());
      if (job_.has_recipe && column.role == Role::feature && !column.text_marks.empty())
        schema_.flags_marks = true;
    }
    for (ColumnSpec& spec : schema_.columns) {
      if (spec.kind || !spec.is_input) continue;
      spec.kind = ColumnKind::number;
      spec.decide(Origin::source, "a byte of an image");
    }
  }

  void record(const Verdict& verdict) {
    const Rule& rule = *verdict.rule;
    std::vector<std::string> names;
    for (const std::size_t position : verdict.positions) {
      ColumnSpec& spec = schema_.columns[position];
      if (rule.refuses_fixed_inputs) refuse_fixed_input(rule, spec, job_.fixed_inputs);
      if (!rule.date_format.empty()) spec.date_format = rule.date_format;
      spec.is_by_rule = true;
      if (std::ranges::count(names, spec.name) == 0) names.push_back(spec.name);
      // The reason for the split is the one to show, and else the user's for a column that stays.
      if (spec.role != Role::feature ||
          (spec.origin == Origin::user && !rule.leaves_out && !rule.split))
        continue;
      if (rule.split) spec.role = Role::split;
      if (rule.leaves_out) spec.role = Role::left_out;
      spec.decide(Origin::inferred, rule.reason);
    }
    note_rule(rule, names, notes_);
  }

  void require_features() const {
    if (table_.pixels || !table_.with_role(Role::feature).empty()) return;
    const std::string problem = table_.source + " has no column left to learn from";
    for (const Verdict& verdict : verdicts_) {
      if (!verdict.rule->leaves_out) continue;
      throw Error(
          Failure::file,
          fmt::format("{}, since {} is {}", problem,
                      quote(schema_.columns[verdict.positions.front()].name), verdict.rule->reason),
          fmt::format("if it is a true feature, name it in {}", keys_that_keep(*verdict.rule)));
    }
    throw Error(Failure::file, problem,
                schema_.columns.size() == 1 ? "it was read as one column; set data.separator"
                : data_.features.empty()
                    ? "name some in data.features, or ignore fewer"
                    : "those in data.features are all targets, weights or ignored; name others");
  }

  Table& table_;
  Schema schema_;
  const SchemaJob& job_;
  Notes& notes_;
  DataSpec data_;  // It gains the split and the formats that the rules find.
  Targets targets_;
  Truth truth_;
  std::vector<Verdict> verdicts_;
  std::map<std::size_t, Column> originals_;  // The columns that this round has changed.
};

}  // namespace

Schema infer_schema(Table& table, Schema stated, const SchemaJob& job, Notes& notes) {
  return SchemaInference(table, std::move(stated), job, notes).run();
}

void refuse_leaks(const Table& table, const Schema& schema, const Targets& targets,
                  const DataSpec& data) {
  const Truth truth = read_truth(table, targets, data.cells.case_sensitive);
  const Probe none;
  for (const Rule& rule : schema_rules()) {
    if (rule.topic != Topic::leak) continue;
    for (const std::size_t index :
         columns_for(rule, {table, data, targets, truth, table.rows, none, true}, schema, false))
      refuse_fixed_input(rule, schema.columns[table.columns[index].position],
                         FixedInputs::by_weights);
  }
}

}  // namespace vnet
