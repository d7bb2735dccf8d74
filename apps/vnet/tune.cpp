#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "vnet/engine/nn/factory.hpp"
#include "vnet/fit/search/search.hpp"
#include "vnet/fit/strategies/tuner.hpp"
#include "vnet/fit/training.hpp"
#include "vnet/report/markup.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/spec/read_spec.hpp"

#include "commands.hpp"
#include "interrupts.hpp"
#include "model_files.hpp"
#include "outcome.hpp"
#include "settings.hpp"
#include "summary.hpp"

namespace vnet::app {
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

}  // namespace

int run_tune(const Arguments& arguments, Console& console) {
  const Config config = training_config(arguments);
  const Spec given = read_spec(config, layer_types());
  const ModelFiles to(arguments, given, true);
  arguments.device.check();
  TrialLog log(to.checkpoint, *arguments.ranks);
  std::optional<Tuner> tuner;
  const auto show = [&](std::size_t index) {
    const Trial& trial = log.trials()[index];
    console.status(fmt::format(
        "trial {:>{}}/{}  {:<8}  {}\n", index + 1, std::to_string(arguments.trials).size(),
        arguments.trials,
        trial.end == Outcome::End::finished ? figure(trial.score) : trial_end_names(trial.end),
        printable(values_text(tuner->values(index)))));
  };
  tuner.emplace(config,
                TuningJob{arguments.metric, arguments.trials, arguments.deadline,
                          arguments.device.usable_threads(), arguments.ranks, show},
                log, console.notes());
  console.status(describe_data(tuner->base()) + describe_training(tuner->base()) +
                 fmt::format("tuning    by {}\n", printable(tuner->score_name())));
  catch_interrupts();
  const Watcher watcher{.tick = [](const Proposal&, const Ensemble&) { return !is_interrupted(); }};
  std::optional<Trained> best =
      search(*tuner, {arguments.device, arguments.deadline, watcher, nullptr, arguments.ranks},
             console.notes());
  if (best && tuner->borrows_latest_rows() && best->spec.ensemble > 1) {
    console.status("training the best config again, on the latest rows too\n");
    const Config whole =
        Config(write_spec(best->spec, SpecScope::config)).with_assignment("data.validation=null");
    best =
        train(prepare(whole, {.threads = arguments.device.usable_threads(), .without_test = true},
                      console.notes()),
              {.device = arguments.device, .watcher = watcher, .ranks = arguments.ranks},
              console.notes());
  }
  if (!arguments.ranks->leads()) return 0;
  if (!best) {
    const Error error = interruption("tuning", log.trials().empty() ? Path() : to.checkpoint.file);
    console.failure(interrupted_exit_code(), error.what(), error.hint());
    return interrupted_exit_code();
  }

  const std::size_t best_index = tuner->best_index().value();
  Spec spec = best->spec;
  spec.require = given.require;
  to.write(*best, spec, console.notes());
  const std::string config_path = to.config.value_or("").string();
  if (log.trials().size() < arguments.trials) {
    console.notes().notice({Topic::time_budget},
                           fmt::format("the time ran out after {}; --resume goes on from there",
                                       counted(log.trials().size(), "trial")));
  } else {
    log.clean_up();
  }

  if (arguments.json) {
    console.result_json({{"model", to.model.string()},
                         {"config", config_path},
                         {"seed", best->spec.training.seed},
                         {"metric", tuner->score_name()},
                         {"best_trial", best_index + 1},
                         {"metrics", scores_json(best->scores)},
                         {"trials", trials_json(*tuner, log.trials())}});
  } else {
    console.result(fmt::format(
        "\nTrial {} is the best of {}: {}\n\n{}\nWrote {} and {}\n", best_index + 1,
        log.trials().size(), printable(values_text(tuner->values(best_index))),
        aligned(score_grid(best->scores)), printable(to.model.string()), printable(config_path)));
  }
  return 0;
}

}  // namespace vnet::app
