#include <fmt/format.h>

#include "vnet/commands/model_files.hpp"
#include "vnet/commands/result_json.hpp"
#include "vnet/commands/settings.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/fit/strategies/tuner.hpp"
#include "vnet/fit/training.hpp"
#include "vnet/report/markup.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/report/summary.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet::commands {
namespace {

Json trials_json(const Tuner& tuner, std::span<const Trial> trials) {
  Json list = Json::array();
  for (const Trial& trial : trials) {
    Json values = Json::object();
    for (const auto& [paths, value] : tuner.values(list.size())) values[paths] = Json::parse(value);
    list.push_back({{"trial", list.size() + 1},
                    {"status", trial_end_names(trial.end)},
                    {"score", trial.end == Outcome::End::finished ? Json(trial.score) : Json()},
                    {"values", values}});
  }
  return list;
}

Result tune(const TuneRequest& request, const Config& config, const Spec& given,
            const ModelFiles& to, Caller& caller) {
  const Deadline deadline = deadline_of(request);
  const std::size_t threads = caller.device.usable_threads();
  TrialLog log(to.checkpoint, *caller.ranks);
  std::optional<Tuner> tuner;
  const auto show = [&](std::size_t index) {
    const Trial& trial = log.trials()[index];
    caller.status(fmt::format(
        "trial {:>{}}/{}  {:<8}  {}\n", index + 1, std::to_string(request.trials).size(),
        request.trials,
        trial.end == Outcome::End::finished ? figure(trial.score) : trial_end_names(trial.end),
        printable(values_text(tuner->values(index)))));
  };
  tuner.emplace(config,
                TuningJob{request.metric, request.trials, deadline, threads, caller.ranks, show,
                          request.columns},
                log, caller.notes);
  caller.status(describe_data(tuner->base()) + describe_training(tuner->base()) +
                fmt::format("tuning    by {}\n", printable(tuner->score_name())));
  caller.set_stoppable(true);
  const Watcher watcher{.tick = [&](const Proposal&, const Ensemble& ensemble) {
    const double trials = static_cast<double>(log.trials().size()) + ensemble.progress().share;
    caller.progress({"tuning", std::min(std::max(trials / static_cast<double>(request.trials),
                                                 deadline.clock.seconds() / deadline.seconds),
                                        1.0)});
    return !caller.wants_stop();
  }};
  std::optional<Trained> best =
      search(*tuner, {caller.device, deadline, watcher, nullptr, caller.ranks}, caller.notes);
  if (best && tuner->borrows_latest_rows() && best->spec.ensemble > 1) {
    caller.status("training the best config again, on the latest rows too\n");
    const Config whole =
        Config(write_spec(best->spec, SpecScope::config)).with_assignment("data.validation=null");
    best =
        train(prepare(whole, {.threads = threads, .without_test = true, .columns = request.columns},
                      caller.notes),
              {.device = caller.device, .watcher = watcher, .ranks = caller.ranks}, caller.notes);
  }
  if (!best) throw to.interruption("tuning", !log.trials().empty());
  if (!caller.ranks->leads()) return {};

  Spec spec = best->spec;
  spec.require = given.require;
  to.write(best->model, std::move(spec), caller.notes);
  if (log.trials().size() < request.trials) {
    caller.notes.notice({Topic::time_budget},
                        fmt::format("the time ran out after {}; --resume goes on from there",
                                    counted(log.trials().size(), "trial")));
  } else {
    log.clean_up();
  }
  caller.set_stoppable(false);

  const std::size_t best_index = tuner->best_index().value();
  const std::string config_path = to.config.value_or("").string();
  if (caller.wants_text) {
    return {.text = fmt::format("\nTrial {} is the best of {}: {}\n\n{}\nWrote {} and {}\n",
                                best_index + 1, log.trials().size(),
                                printable(values_text(tuner->values(best_index))),
                                aligned(brief_score_grid(*best)), printable(to.model.string()),
                                printable(config_path)),
            .model = best->model};
  }
  return {.json = {{"model", to.model.string()},
                   {"config", config_path},
                   {"seed", best->spec.training.seed},
                   {"metric", tuner->score_name()},
                   {"best_trial", best_index + 1},
                   {"metrics", scores_json(best->scores)},
                   {"trials", trials_json(*tuner, log.trials())}},
          .model = best->model};
}

}  // namespace

Result run_tune(const TuneRequest& request, Caller& caller) {
  const Config config = training_config(request, request.require);
  const Spec given = read_spec(config, layer_types());
  Run run("tune", request, caller);
  run.require_within("--trials", request.trials, 1, 1e5, "a count from 1 to 100000");
  const ModelFiles to(request, given, true, run);
  return run.perform([&] { return tune(request, config, given, to, caller); });
}

}  // namespace vnet::commands
