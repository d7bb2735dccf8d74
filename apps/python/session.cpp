#include "session.hpp"

#include <fmt/format.h>

#include "vnet/core/random.hpp"
#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/fit/training.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/model/objective/prediction.hpp"

namespace vnet::python {
namespace {

Source source_of(const DataColumns& columns) { return {.file = {}, .columns = &columns}; }

}  // namespace

Model train_on(const DataColumns& columns, const Config& config, std::optional<double> seconds,
               Caller& caller, Scores& scores) {
  const Deadline deadline{.clock = {}, .seconds = seconds.value_or(HUGE_VAL)};
  const auto tick = [&](const Proposal& proposal, const Ensemble& ensemble) {
    if (deadline.is_set()) {
      caller.tick("budget", deadline.clock.seconds() / deadline.seconds);
    } else {
      caller.tick(proposal.role == Proposal::Role::candidates ? "trials" : "training",
                  ensemble.progress().share);
    }
    return true;
  };
  const PrepareJob job{
      .seed = fresh_seed(), .threads = caller.device.usable_threads(), .columns = &columns};
  const Trained trained = train(prepare(config, job, caller.notes),
                                {caller.device, deadline, {.tick = tick}}, caller.notes)
                              .value();
  scores = trained.scores;
  for (const Verdict& verdict : judge(trained.spec.require, scores)) {
    if (!verdict.passed)
      throw Error(Failure::usage,
                  fmt::format("the requirement {} failed: the value is {:.6g}", verdict.rule,
                              verdict.value),
                  "see to the model, or take the requirement out of the config");
  }
  return trained.model;
}

Rectangle Session::predict(const DataColumns& columns, std::optional<double> level,
                           Caller& caller) {
  const ModelData& model = model_.data();
  const std::vector<double> stretches =
      level ? stretches_for(model, *level) : std::vector<double>();
  Rectangle result{model.targets().width() + 1 + 2 * stretches.size()};
  std::vector<double>& values = result.values;
  const auto take = [&](const Inference::Answers& answers) {
    for (std::size_t row = 0; row < answers.predictions.shape(0); ++row) {
      std::ranges::copy(answers.of(row), std::back_inserter(values));
      const std::optional<std::size_t> decided =
          decide(model.targets(), answers.of(row), model.threshold);
      values.push_back(decided ? static_cast<double>(*decided) : -1);
      for (const auto& [low, high] :
           std::span(answers.intervals).subspan(row * stretches.size(), stretches.size()))
        values.insert(values.end(), {low, high});
    }
  };
  inference_.answer_all(source_of(columns), stretches, take, caller.notes, caller.device.threads);
  return result;
}

Rectangle Session::explain(const DataColumns& columns, const ExplainOptions& options,
                           const DataColumns* background, Caller& caller) {
  const ModelData& model = model_.data();
  ExplainerPool pool(inference_,
                     background != nullptr ? std::optional(source_of(*background)) : std::nullopt,
                     model.spec.data, options, caller.notes, caller.device.threads);
  ScoringReader reader(source_of(columns), inference_.encoder(), model.spec.data, {}, caller.notes);
  const Table table = reader.read_all(caller.device.usable_threads(), caller.notes);
  reader.encoder().find_unusual(table).report(table.source, model.preprocessing, caller.notes);
  Rectangle result{3 + model.preprocessing.features.size()};
  pool.explain(
      subjects_of(table, reader.encoder()),
      [&](std::size_t first, std::span<const Explanation> explanations) {
        for (const Explanation& one : explanations) {
          result.values.insert(result.values.end(),
                               {static_cast<double>(one.index), one.base, one.output});
          result.values.insert(result.values.end(), one.effects.begin(), one.effects.end());
        }
        caller.tick("explaining", static_cast<double>(first) / static_cast<double>(table.rows));
      });
  return result;
}

}  // namespace vnet::python
