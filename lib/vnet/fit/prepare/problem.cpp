#include "vnet/fit/prepare/problem.hpp"

#include <fmt/format.h>

#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/data/io/column_names.hpp"
#include "vnet/engine/nn/review.hpp"
#include "vnet/model/objective/choice.hpp"

namespace vnet {
namespace {

Problem with_positive_class(Problem problem) {
  problem.targets = with_positive(problem.targets, problem.data.positive);
  const Targets& targets = problem.targets;
  if (problem.data.positive) problem.data.positive = targets.classes[targets.positive];
  return problem;
}

SharedTable read_as(const ModelData& model, const DataSpec& data, const DataSpec& requested,
                    const ReadJob& job, Notes& notes) {
  ScoringReader reader(
      job.source, Encoder(model.preprocessing), data,
      {.targets = true, .weights = true, .split_column = true, .extent = job.extent}, notes);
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

  return std::make_shared<const TrainingTable>(
      TrainingTable{.table = std::move(table), .conventions = reader.conventions()});
}

}  // namespace

Problem read_problem(const Spec& request, const ReadJob& job, Notes& notes) {
  SharedTable read = job.earlier;
  // Whether the bytes of images are widened as they are read depends on their scale.
  if (!read ||
      (read->table.traits.holds_images && request.data.scale.value_or(read->scale) != read->scale))
    read = std::make_shared<const TrainingTable>(
        read_training_table(job.source, request.data, job.extent, job.threads, notes));

  const ChosenTargets chosen = choose_targets(request, end_of(request.layers), read->table, notes);
  DataSpec data = request.data;
  data.train = job.source;
  data.scale = data.scale.value_or(read->scale);
  data.task = chosen.targets.task();
  // The labels of images need no name, and without one the images can stay bytes.
  if (!data.target.empty()) data.target = chosen.targets.names();
  return with_positive_class({.table = read,
                              .targets = chosen.targets,
                              .task_reason = chosen.reason,
                              .data = std::move(data)});
}

Problem read_problem_of(const ModelData& model, const Spec& request, const ReadJob& job,
                        Notes& notes) {
  // What the model's preprocessing was fitted with cannot be asked for anew.
  DataSpec data = request.data;
  const DataSpec& fitted = model.spec.data;
  data.train = job.source;
  data.target = fitted.target;
  data.task = fitted.task;
  data.scale = fitted.scale;
  data.target_transform = fitted.target_transform;
  data.cells = with_overrides(fitted.cells, data.cells);
  return with_positive_class(
      {.table = job.earlier ? job.earlier : read_as(model, data, request.data, job, notes),
       .targets = model.preprocessing.targets,
       .task_reason = "as in init_from",
       .data = data});
}

}  // namespace vnet
