#include "vnet/fit/prepare/problem.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/data/io/column_names.hpp"
#include "vnet/data/targets/positive.hpp"
#include "vnet/engine/nn/review.hpp"
#include "vnet/fit/prepare/leak_removal.hpp"
#include "vnet/fit/prepare/time_split.hpp"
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

// The label or the share settles it, unless the config does.
std::size_t positive_for(const Spec& request, const Table& table, const Targets& targets) {
  if (!targets.positive_class() || request.data.positive) return targets.positive;
  const std::size_t positive =
      evident_positive(targets, read_truth(table, targets, request.data.cells.case_sensitive));
  const std::optional<ThresholdSpec>& threshold = request.threshold;
  if (positive == targets.positive || !threshold || threshold->goal != ThresholdSpec::Goal::fixed ||
      threshold->value == 0.5)
    return positive;
  throw Error(Failure::usage,
              fmt::format("threshold {} could be about {} or about {}", threshold->value,
                          quote(targets.classes[positive]), quote(targets.classes[1 - positive])),
              "name the class in data.positive, as in " +
                  set_flag("data.positive", targets.classes[positive]));
}

// An id that settles the target becomes the groups of the split, for which it is read anew.
SharedTable read_without_leaks(Spec request, const ReadJob& job, Notes& notes) {
  const Inputs inputs = request.layers.empty() ? Inputs::recognised : Inputs::as_written;
  TrainingTable read =
      read_training_table(job.source, request.data, inputs, job.extent, job.threads, notes);
  const Targets targets =
      choose_targets(request, end_of(request.layers), read.table, notes).targets;
  std::vector<Leak> leaks = leaks_to_remove(read.table, targets, request);
  std::erase_if(leaks,
                [&](const Leak& leak) { return leak.position == read.constraints.exposure; });
  const auto group = std::ranges::find(leaks, Leak::Kind::group, &Leak::kind);
  if (group == leaks.end()) {
    leave_out(leaks, read, notes);
    note_decisive_columns(read.table, notes);
    recognise_series(read.table, targets, request.data, notes);
    return std::make_shared<const TrainingTable>(std::move(read));
  }
  const std::string finding =
      fmt::format("each value of {} has several rows and one target", quote(group->column));
  if (job.source.is_pipe())
    throw Error(Failure::usage, finding + ", so its rows must be held out together",
                "pass " + set_flag("data.split.group", group->column));
  notes.notice(
      {Topic::leak, group->column},
      finding +
          ", so it is left out, and its rows are held out together; data.split overrules this");
  request.data.split = {SplitSpec::By::group, group->column, false};
  read = {};  // so that two are never in memory
  return read_without_leaks(std::move(request), job, notes);
}

// What a model's preprocessing was fitted with cannot be asked for anew.
void refuse_other_inputs(const ModelData& model, const DataSpec& requested,
                         const Heading& heading) {
  const auto refuse_if = [](bool differs, const char* key) {
    if (differs)
      throw Error(Failure::usage,
                  fmt::format("{} cannot change the inputs of the model of init_from", key),
                  "leave it out, or train without init_from");
  };
  const Preprocessing& fitted = model.preprocessing;
  refuse_if(requested.scale != model.spec.data.scale, "data.scale");
  refuse_if(requested.target_transform != model.spec.data.target_transform,
            "data.target_transform");
  refuse_if(requested.exposure != model.spec.data.exposure, "data.exposure");
  refuse_if(!std::ranges::is_permutation(requested.monotone, model.spec.data.monotone),
            "data.monotone");
  refuse_if(requested.cells.case_sensitive != fitted.case_sensitive, "data.case_sensitive");
  refuse_if(requested.statistics.automatic == false && fitted.count_target_encodings() > 0,
            "data.statistics");
  refuse_if(!requested.statistics.listed.empty() &&
                requested.statistics.listed.size() != fitted.count_target_encodings(),
            "data.statistics");
  refuse_if(requested.marks == false &&
                std::ranges::any_of(fitted.features,
                                    [](const Feature& feature) { return !feature.flagged_marks().empty(); }),
            "data.marks");
  const ColumnNames names(heading);
  const auto features_in = [&](const std::vector<std::string>& listed, const char* key) {
    std::vector<ColumnKind> kinds;
    for (const std::size_t position : names.resolve_all(listed, key)) {
      const auto found =
          std::ranges::find(fitted.features, heading.names[position], &Feature::name);
      if (found != fitted.features.end()) kinds.push_back(found->kind);
    }
    return kinds;
  };
  const auto has_other_kind = [&](const std::vector<std::string>& listed, const char* key,
                                  ColumnKind kind) {
    refuse_if(std::ranges::any_of(features_in(listed, key),
                                  [kind](ColumnKind own) { return own != kind; }),
              key);
  };
  refuse_if(!features_in(requested.ignore, "data.ignore").empty(), "data.ignore");
  refuse_if(!requested.features.empty() &&
                features_in(requested.features, "data.features").size() + requested.text.size() <
                    fitted.features.size(),
            "data.features");
  has_other_kind(requested.categorical, "data.categorical", ColumnKind::category);
  has_other_kind(requested.numeric, "data.numeric", ColumnKind::number);
  has_other_kind(requested.text, "data.text", ColumnKind::text);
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
  refuse_other_inputs(model, requested, reader.heading());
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

  return std::make_shared<const TrainingTable>(TrainingTable{.table = std::move(table)});
}

}  // namespace

Problem read_problem(const Spec& request, const ReadJob& job, Notes& notes) {
  SharedTable read = job.earlier;
  // Whether the bytes of images are widened as they are read depends on their scale.
  if (!read ||
      (read->table.traits.holds_images && request.data.scale.value_or(read->scale) != read->scale))
    read = read_without_leaks(request, job, notes);
  ChosenTargets chosen = choose_targets(request, end_of(request.layers), read->table, notes);
  chosen.targets.positive = positive_for(request, read->table, chosen.targets);

  DataSpec data = read->recognised.added_to(request.data);
  data.train = job.source;
  data.scale = data.scale.value_or(read->scale);
  if (const auto found = read->table.with_role(Role::split);
      data.split.is_automatic && !found.empty())
    data.split = {
        found.front()->kind == ColumnKind::date ? SplitSpec::By::time : SplitSpec::By::group,
        found.front()->name, false};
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
  data.split = split_after(model, data, job.source);
  return settled(
      {.table = job.earlier ? job.earlier : read_as(model, data, request.data, job, notes),
       .targets = model.preprocessing.targets,
       .task_reason = "as in init_from",
       .data = data});
}

}  // namespace vnet
