#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "vnet/engine/nn/factory.hpp"
#include "vnet/report/markup.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/fit/search/tuner.hpp"

#include "commands.hpp"
#include "file_uses.hpp"
#include "interrupts.hpp"
#include "outcome.hpp"
#include "settings.hpp"
#include "summary.hpp"

namespace vnet::app {
namespace {

struct TuningFiles {
  Path model, config;
  CheckpointOptions log;
};

TuningFiles check_tuning_files(const Arguments& arguments, const Spec& spec) {
  const Path model = output_model_path(arguments, spec);
  TuningFiles to{
      model,
      tuned_config_path(model),
      {.file = arguments.checkpoint ? Path(*arguments.checkpoint) : with_suffix(model, ".trials"),
       .resume = arguments.resume,
       .keep = arguments.checkpoint.has_value()}};
  FileUses files;
  files.reads(arguments.config);
  files.reads_data_of(spec);
  files.writes(to.model, "the model");
  files.writes(to.config, "the model's config");
  files.writes(to.log.file, "the list of trials");
  if (arguments.ranks->leads()) files.check();
  return to;
}

Json trials_json(const Tuner& tuner, std::span<const Trial> trials) {
  Json list = Json::array();
  for (const Trial& trial : trials) {
    Json values = Json::object();
    for (const auto& [paths, value] : tuner.values(list.size())) values[paths] = Json::parse(value);
    list.push_back({{"trial", list.size() + 1},
                    {"status", trial_end_names(trial.end)},
                    {"score", trial.end == Trial::End::finished ? Json(trial.score) : Json()},
                    {"values", values}});
  }
  return list;
}

}  // namespace

int run_tune(const Arguments& arguments, Console& console) {
  const Config config = training_config(arguments);
  const TuningFiles to = check_tuning_files(arguments, read_spec(config, layer_types()));
  arguments.device.check();
  TrialLog log(to.log, *arguments.ranks);
  Tuner tuner(config, arguments.metric, arguments.device, log, console.notes(), *arguments.ranks);
  console.status(describe_data(tuner.plan()) + describe_training(tuner.plan()) +
                 fmt::format("tuning    by {}\n", printable(tuner.score_name())));

  const auto show = [&](std::size_t index) {
    const Trial& trial = log.trials()[index];
    console.status(fmt::format(
        "trial {:>{}}/{}  {:<8}  {}\n", index + 1, std::to_string(arguments.trials).size(),
        arguments.trials,
        trial.end == Trial::End::finished ? figure(trial.score) : trial_end_names(trial.end),
        printable(values_text(tuner.values(index)))));
  };
  catch_interrupts();
  std::optional<Tuner::Best> best =
      tuner.run({arguments.trials, arguments.deadline}, {[] { return !is_interrupted(); }, show});
  if (!arguments.ranks->leads()) return 0;
  if (!best) {
    const Error error = interruption("tuning", log.trials().empty() ? Path() : to.log.file);
    console.failure(interrupted_exit_code(), error.what(), error.hint());
    return interrupted_exit_code();
  }

  best->spec.output = to.model;
  write_file(to.config, config_text(best->spec, to.config));
  best->trained.model.save(to.model);
  if (log.trials().size() < arguments.trials) {
    console.notes().notice(fmt::format("the time ran out after {}; --resume goes on from there",
                                       counted(log.trials().size(), "trial")));
  } else {
    log.clean_up();
  }

  if (arguments.json) {
    console.result_json({{"model", to.model.string()},
                         {"config", to.config.string()},
                         {"seed", best->spec.training.seed},
                         {"metric", tuner.score_name()},
                         {"best_trial", best->index + 1},
                         {"metrics", scores_json(best->trained.scores)},
                         {"trials", trials_json(tuner, log.trials())}});
  } else {
    console.result(fmt::format("\nTrial {} is the best of {}: {}\n\n{}\nWrote {} and {}\n",
                               best->index + 1, log.trials().size(),
                               printable(values_text(tuner.values(best->index))),
                               aligned(score_grid(best->trained.scores)),
                               printable(to.model.string()), printable(to.config.string())));
  }
  return 0;
}

}  // namespace vnet::app
