#include "vnet/fit/prepare/problem.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/data/io/column_names.hpp"
#include "vnet/data/schema/training_rows.hpp"
#include "vnet/data/targets/positive.hpp"
#include "vnet/engine/nn/review.hpp"
#include "vnet/fit/prepare/member_checks.hpp"
#include "vnet/model/objective/choice.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {
namespace {

Problem settled(Problem problem) {
  problem.data = with_dated_shares(problem.data, problem.table->table, problem.targets);
  problem.targets = with_positive(problem.targets, problem.data.positive);
  const Targets& targets = problem.targets;
  if (problem.data.positive) problem.data.positive = targets.classes[targets.positive];
  return problem;
}

// Whether the threshold decides otherwise if the two classes swap their parts.
bool takes_sides(const ThresholdSpec& threshold) {
  if (threshold.goal == ThresholdSpec::Goal::cost)
    return threshold.false_positive != threshold.false_negative;
  return threshold.goal != ThresholdSpec::Goal::fixed || threshold.value != 0.5;
}

// The labels or the shares settle it, unless the config does.
Targets with_chosen_positive(const Targets& given, const Spec& request, const Table& table) {
  if (!given.positive_class() || request.data.positive) return given;
  Targets targets =
      with_evident_positive(given, read_truth(table, given, request.data.cells.case_sensitive));
  if (request.threshold && takes_sides(*request.threshold))
    require_settled_positive(targets, "threshold");
  if (!request.data.monotone.empty()) require_settled_positive(targets, "data.monotone");
  return targets;
}

SharedTable read_anew(const Spec& request, const ReadJob& job, Notes& notes) {
  const auto targets_of = [&](const Table& table) {
    return choose_targets(request, end_of(request.layers), table, notes).targets;
  };
  SchemaJob schema{request.data,          targets_of, request.layers.empty(), FixedInputs::no,
                   request.training.seed, job.threads};
  if (states_fan_in(request)) schema.fixed_inputs = FixedInputs::by_width;
  if (request.init_from) schema.fixed_inputs = FixedInputs::by_weights;
  return std::make_shared<const TrainingTable>(
      read_training_table(job.source, job.extent, schema, notes));
}

void refuse_if(bool differs, std::string_view key) {
  if (differs)
    throw Error(Failure::usage,
                fmt::format("{} cannot change the inputs of the model of init_from", key),
                "leave it out, or train without init_from");
}

// What a model's preprocessing was fitted with cannot be asked for anew.
void refuse_other_inputs(const ModelData& model, const DataSpec& requested) {
  const Preprocessing& fitted = model.preprocessing;
  refuse_if(requested.scale != model.spec.data.scale, "data.scale");
  refuse_if(requested.target_transform != model.spec.data.target_transform,
            "data.target_transform");
  refuse_if(requested.horizon.value_or(0) != model.spec.data.horizon.value_or(0), "data.horizon");
  refuse_if(requested.exposure != model.spec.data.exposure, "data.exposure");
  const auto points_alike = [](const auto& a, const auto& b) {
    return a.first == b.first && a.second.direction == b.second.direction;
  };
  refuse_if(
      !std::ranges::is_permutation(requested.monotone, model.spec.data.monotone, points_alike),
      "data.monotone");
  refuse_if(requested.cells.case_sensitive != fitted.case_sensitive, "data.case_sensitive");
  refuse_if(requested.statistics.automatic == false && fitted.count_target_encodings() > 0,
            "data.statistics");
  refuse_if(!requested.statistics.listed.empty() &&
                requested.statistics.listed.size() != fitted.count_target_encodings(),
            "data.statistics");
  refuse_if(requested.marks == false &&
                std::ranges::any_of(
                    fitted.features,
                    [](const Feature& feature) { return !feature.flagged_marks().empty(); }),
            "data.marks");
}

// The schema of rows that were read as a model's. The config may repeat it, but not change it.
Schema inherited_schema(const Table& table, const Heading& heading, DataSpec data) {
  // The model's constraints may have names that a file without a header lacks.
  const ColumnNames names(heading);
  std::erase_if(data.monotone, [&](const auto& entry) { return names.find(entry.first).empty(); });
  if (data.exposure && names.find(*data.exposure).empty()) data.exposure.reset();
  const std::vector<Statement> statements = statements_in(data, heading);
  Schema schema{.split = data.split};
  for (const std::string& name : heading.names)
    schema.columns.push_back({name, table.pixels ? std::optional(ColumnKind::number) : std::nullopt,
                              table.pixels ? Role::feature : Role::left_out, Origin::user,
                              "as in init_from", table.pixels != nullptr});
  for (const Column& column : table.columns) {
    ColumnSpec& spec = schema.columns[column.position];
    const Statement& stated = spec.stated = statements[column.position];
    spec.is_input = column.role == Role::feature || (spec.is_input && column.role == Role::split);
    spec.role = data.exposure && names.find(*data.exposure).front() == column.position
                    ? Role::exposure
                    : column.role;
    if (!spec.kind) spec.kind = column.source_kind();
    if (column.role != Role::feature) continue;
    const Notation& read = column.notation;
    refuse_if(stated.is_ignored || (stated.kind && stated.kind != spec.kind) ||
                  (stated.decimal && stated.decimal != read.decimal.value_or('.')) ||
                  (stated.date_order && read.date_order &&
                   static_cast<std::size_t>(*stated.date_order) != read.date_order),
              stated.key);
  }
  return schema;
}

// The parent's groups stay together, and its series stays one, if the rows still have that column.
SplitSpec split_after(const ModelData& model, const DataSpec& data, const Source& source) {
  const SplitSpec& earlier = model.spec.data.split;
  if (!data.split.is_automatic || earlier.by == SplitSpec::By::chance || source.is_pipe())
    return data.split;
  Notes told_later;
  const ScoringReader reader(source, Encoder(model.preprocessing), data, {}, told_later);
  return ColumnNames(reader.heading()).named(earlier.column) ? earlier : data.split;
}

SharedTable read_as(const ModelData& model, const DataSpec& data, const DataSpec& requested,
                    const ReadJob& job, Notes& notes) {
  ScoringReader reader(
      job.source, Encoder(model.preprocessing), data,
      {.targets = true, .weights = true, .split_column = true, .extent = job.extent}, notes);
  refuse_other_inputs(model, requested);
  Table table = reader.read_all(job.threads, notes);
  const bool same_target =
      requested.target == data.target ||
      std::ranges::equal(ColumnNames(reader.heading()).resolve_all(requested.target, "data.target"),
                         table.with_role(Role::target), {}, {}, &Column::position);
  if (requested.task != data.task || !same_target) {
    throw Error(
        Failure::usage,
        fmt::format("init_from names a model for the {} of {}, which this run would have to keep",
                    task_names(model.targets().task()),
                    quote_list(model.preprocessing.targets.names())),
        "leave data.target and data.task out, or train without init_from");
  }

  Schema schema = inherited_schema(table, reader.heading(), data);
  return std::make_shared<const TrainingTable>(TrainingTable{std::move(table), std::move(schema)});
}

}  // namespace

Problem read_problem(const Spec& request, const ReadJob& job, Notes& notes) {
  SharedTable read = job.earlier;
  // Whether the bytes of images are widened as they are read depends on their scale.
  if (!read ||
      (read->table.traits.holds_images && request.data.scale.value_or(read->scale) != read->scale))
    read = read_anew(request, job, notes);
  ChosenTargets chosen = choose_targets(request, end_of(request.layers), read->table, notes);
  chosen.targets = with_chosen_positive(chosen.targets, request, read->table);
  if (chosen.targets.reconstructs) chosen.targets.columns.front().position = read->file_columns - 1;

  // The columns of images are all alike, and stay bytes only while the config names none.
  DataSpec data =
      read->table.traits.holds_images ? request.data : with_schema(request.data, read->schema);
  data.train = job.source;
  data.scale = data.scale.value_or(read->scale);
  data.task = chosen.targets.task();
  // The labels of images need no name, and without one the images can stay bytes.
  if (!data.target.empty()) data.target = chosen.targets.names();
  return settled({.table = read,
                  .targets = chosen.targets,
                  .task_reason = chosen.reason,
                  .data = std::move(data)});
}

Problem read_problem_of(const ModelData& model, const Spec& request, const ReadJob& job,
                        Notes& notes) {
  DataSpec data = request.data;
  const DataSpec& fitted = model.spec.data;
  data.train = job.source;
  data.target = fitted.target;
  data.task = fitted.task;
  data.scale = fitted.scale;
  data.target_transform = fitted.target_transform;
  data.cells = with_overrides(fitted.cells, data.cells);
  data.horizon = fitted.horizon;
  data.split = split_after(model, data, job.source);
  return settled(
      {.table = job.earlier ? job.earlier : read_as(model, data, request.data, job, notes),
       .targets = model.preprocessing.targets,
       .task_reason = "as in init_from",
       .data = data});
}

}  // namespace vnet
