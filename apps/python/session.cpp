#include "session.hpp"

#include <fmt/format.h>

#include "vnet/core/machine.hpp"
#include "vnet/core/parallel.hpp"
#include "vnet/core/random.hpp"
#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/fit/search/time_budget.hpp"

namespace vnet::python {
namespace {

Source source_of(const DataColumns& columns) { return {.file = {}, .columns = &columns}; }

}  // namespace

Model train_on(const DataColumns& columns, const Config& config, std::optional<double> seconds,
               Caller& caller, Scores& scores) {
  const Deadline deadline{.clock = {}, .seconds = seconds.value_or(HUGE_VAL)};
  Plan plan = make_plan(config, fresh_seed(), caller.device.usable_threads(), caller.notes,
                        {.columns = &columns});
  const auto show = [&](const char* phase, double share) {
    caller.tick(phase, share);
    return true;
  };
  Checkpoints none({});
  const Trained trained =
      (seconds ? train_best_in_time(
                     plan, caller.device, deadline,
                     {[&] { return show("budget", deadline.clock.seconds() / deadline.seconds); },
                      [](const Trained&) {}},
                     caller.notes)
               : train(plan, caller.device, none,
                       {.tick =
                            [&](const Ensemble& ensemble) {
                              return show("training", ensemble.progress().share);
                            },
                        .trial_tick =
                            [&](const Ensemble& ensemble) {
                              return show("trials", ensemble.progress().share);
                            }},
                       caller.notes))
          .value();
  scores = trained.scores;
  for (const Verdict& verdict : judge(plan.spec.require, scores)) {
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
  ScoringReader reader(source_of(columns), model.preprocessing, model.spec.data, {}, caller.notes);
  struct Worker {
    Block block;
    std::unique_ptr<Runner> runner;
    UnusualValues unusual;
    std::vector<double> values;
  };
  std::vector<Worker> workers(threads_for_streaming(caller.device.usable_threads()));
  const auto work = [&](std::size_t index) {
    auto& [block, runner, unusual, values] = workers[index];
    if (const std::scoped_lock lock(mutex_); !runner && !idle_.empty()) {
      runner = std::move(idle_.back());
      idle_.pop_back();
    }
    if (!runner) runner = std::make_unique<Runner>(model, Device{.threads = 1});
    unusual = reader.finish(block);
    const Dataset data = encode_inputs(block.table, reader.encoder(), 1);
    const RowList rows = all_rows(block.table.rows);
    const Predictions predictions = runner->predict(data, rows);
    const auto intervals = level ? IntervalRunner(model).intervals(data, rows, predictions, stretches)
                                 : std::vector<Interval>();
    values.clear();
    for (const std::size_t row : rows) {
      const std::span prediction(&predictions(row, 0), predictions.shape(1));
      values.insert(values.end(), prediction.begin(), prediction.end());
      const std::optional<std::size_t> decided =
          model.objective().decide(prediction, model.threshold);
      values.push_back(decided ? static_cast<double>(*decided) : -1);
      for (const auto& [low, high] :
           std::span(intervals).subspan(row * stretches.size(), stretches.size()))
        values.insert(values.end(), {low, high});
    }
  };

  Rectangle result{model.objective().width() + 1 + 2 * stretches.size()};
  UnusualValues unusual;
  run_in_order(workers.size(),
               {[&](std::size_t index) { return reader.take(workers[index].block); }, work,
                [&](std::size_t index) {
                  result.values.insert(result.values.end(), workers[index].values.begin(),
                                       workers[index].values.end());
                  unusual.add(workers[index].unusual);
                }});
  unusual.report(reader.heading().source, model.preprocessing, caller.notes);
  const std::scoped_lock lock(mutex_);
  for (Worker& worker : workers) {
    if (worker.runner) idle_.push_back(std::move(worker.runner));
  }
  return result;
}

Rectangle Session::explain(const DataColumns& columns, const ExplainOptions& options,
                           const DataColumns* background, Caller& caller) const {
  const ModelData& model = model_.data();
  ExplainerPool pool(model,
                     background != nullptr ? read_background(source_of(*background), model,
                                                             model.spec.data, caller.notes)
                                           : background_of(model),
                     options, caller.device);
  ScoringReader reader(source_of(columns), model.preprocessing, model.spec.data, {}, caller.notes);
  const Table table = reader.read_all(caller.device.usable_threads(), caller.notes);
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
