#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cstdint>

#include "vnet/core/files.hpp"
#include "vnet/core/format.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/use/evaluate/importance.hpp"
#include "vnet/report/junit.hpp"
#include "vnet/report/markup.hpp"
#include "vnet/report/report.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/fit/search/across_ranks.hpp"
#include "vnet/fit/training.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

#include "commands.hpp"
#include "file_uses.hpp"
#include "interrupts.hpp"
#include "outcome.hpp"
#include "progress.hpp"
#include "settings.hpp"
#include "summary.hpp"

namespace vnet::app {
namespace {

struct Destinations {
  Path model;
  Path rejected;  ///< For a model that failed a gate.
  CheckpointOptions checkpoint;
};

Destinations check_destinations(const Arguments& arguments, const Spec& spec) {
  const Path model = output_model_path(arguments, spec);
  const bool is_device = is_stream(model);
  const Path checkpoint = arguments.checkpoint ? Path(*arguments.checkpoint)
                          : is_device          ? Path()
                                               : with_suffix(model, ".checkpoint");
  const Destinations to{
      model,
      is_device ? "/dev/null" : with_suffix(model, ".rejected"),
      {checkpoint, arguments.checkpoint_every, arguments.resume, arguments.checkpoint.has_value()}};
  FileUses files;
  files.reads(arguments.config);
  files.reads_data_of(spec);
  files.writes(to.model, "the model");
  if (!spec.require.empty() || arguments.strict) files.writes(to.rejected, "a rejected model");
  if (arguments.checkpoint || !is_device) files.writes(checkpoint, "the checkpoint");
  if (std::isfinite(arguments.deadline.seconds) && !is_device)
    files.writes(tuned_config_path(model), "the model's config");
  files.writes(arguments.log, "--log");
  files.writes(arguments.report, "--report");
  files.writes(arguments.junit, "--junit");
  if (arguments.ranks->leads()) files.check();
  return to;
}

class TrainCommand {
 public:
  TrainCommand(const Arguments& arguments, Console& console)
      : arguments_(arguments),
        console_(console),
        config_(training_config(arguments)),
        to_(check_destinations(arguments, read_spec(config_, layer_types()))) {}

  int run() {
    arguments_.device.check();
    Ranks& ranks = *arguments_.ranks;
    if (has_budget() && ranks.size() > 1)
      throw Error(Failure::usage, "--time-budget is for one process, which uses all its cores",
                  "run it without mpirun, or use vnet tune");
    Checkpoints checkpoints(has_budget() ? CheckpointOptions() : to_.checkpoint, ranks);
    const std::uint64_t seed = agreed_seed(ranks, checkpoints.seed());
    Notes once = console_.notes().without_repeats();
    plan_ = checkpoints.plan_with([&](FileFormat format, const ResolvedRecipe* recipe) {
      return make_plan(config_, seed, arguments_.device.usable_threads(), once,
                       {.share = ranks.share(), .format = format, .recipe = recipe});
    });
    console_.status(describe_data(plan_) + describe_training(plan_));

    const std::optional<Trained> trained =
        has_budget() ? train_within_budget() : train_with_progress(checkpoints);
    if (!trained) return report_interruption();
    verdicts_ = judge(plan_.spec.require, trained->scores);
    judge_warnings(arguments_, console_.notes(), verdicts_);
    saved_as_ = all_passed(verdicts_) ? to_.model : to_.rejected;
    if (ranks.leads()) {
      if (arguments_.junit) write_file(*arguments_.junit, junit_xml("train", verdicts_));
      if (!is_saved_ || saved_as_ != to_.model) save(*trained, saved_as_);
      checkpoints.clean_up();
    }
    // The report can take long, and Ctrl-C must then cost no more than the report.
    release_interrupts();
    const std::string page =
        arguments_.report ? report(*trained) : "";  // from the rows of all ranks
    if (!ranks.leads()) return 0;
    if (arguments_.report) write_file(*arguments_.report, page);

    if (arguments_.json) {
      console_.result_json(as_json(*trained));
    } else {
      console_.result(as_text(*trained));
    }
    return conclude(verdicts_, console_);
  }

 private:
  [[nodiscard]] bool has_budget() const { return std::isfinite(arguments_.deadline.seconds); }
  [[nodiscard]] bool writes_config() const {
    return has_budget() && !is_stream(to_.model) && all_passed(verdicts_);
  }

  void save(const Trained& trained, const Path& file) const {
    trained.model.save(file);
    if (!writes_config()) return;
    Spec spec = plan_.spec;
    spec.output = file;
    write_file(tuned_config_path(file), config_text(spec, tuned_config_path(file)));
  }

  std::optional<Trained> train_within_budget() {
    Progress progress(console_, arguments_.log);
    const Deadline& deadline = arguments_.deadline;
    std::string best;
    const auto tick = [&] {
      progress.show("budget", deadline.clock.seconds() / deadline.seconds, best);
      return !is_interrupted();
    };
    const auto improved = [&](const Trained& trained) {
      const std::string name = (plan_.members.size() > 1 ? "fold_"
                                : plan_.rows.validation  ? "val_"
                                                         : "train_") +
                               metric_names(plan_.objective().error_metric());
      best = fmt::format("{} {}", name,
                         figure(find_score(trained.scores, name).value_or(std::nan(""))));
      console_.status(fmt::format("{:5.1f} s  {}  {}\n", deadline.clock.seconds(), best,
                                  counted(plan_.members.size(), "network")));
      // So that a kill loses little. A model that might yet fail a gate must not replace the old
      // one.
      is_saved_ = !is_stream(to_.model) && !arguments_.strict &&
                  all_passed(judge(plan_.spec.require, trained.scores));
      if (is_saved_) save(trained, to_.model);
    };
    catch_interrupts();
    const Stopwatch training;
    auto trained =
        train_best_in_time(plan_, arguments_.device, deadline, {tick, improved}, console_.notes());
    train_seconds_ = training.seconds();
    if (trained) progress.log_all(trained->history);
    return trained;
  }

  std::optional<Trained> train_with_progress(Checkpoints& checkpoints) {
    Progress progress(console_, arguments_.ranks->leads() ? arguments_.log : std::nullopt);
    const bool has_trials = plan_.is_on_trial;
    const Callbacks callbacks{.started =
                                  [&](const Ensemble& ensemble) {
                                    if (has_trials) console_.status(describe_training(plan_));
                                    progress.start(ensemble);
                                  },
                              .tick =
                                  [&](const Ensemble& ensemble) {
                                    progress.tick(ensemble);
                                    return !is_interrupted();
                                  },
                              .epoch_done = [&](const Epoch& epoch) { progress.epoch_done(epoch); },
                              .trial_tick =
                                  [&](const Ensemble& ensemble) {
                                    progress.show("trials", ensemble.progress().share);
                                    return !is_interrupted();
                                  }};
    catch_interrupts();
    const Stopwatch training;
    auto trained = train(plan_, arguments_.device, checkpoints, callbacks, console_.notes(),
                         *arguments_.ranks);
    train_seconds_ = training.seconds();
    return trained;
  }

  int report_interruption() {
    if (!arguments_.ranks->leads()) return 0;
    const int code = interrupted_exit_code();
    const Error interrupted =
        is_saved_ ? Error(Failure::usage, "training was interrupted",
                          printable(to_.model.string()) + " is the best model so far")
                  : interruption("training", has_budget() ? Path() : to_.checkpoint.file);
    if (arguments_.junit) write_file(*arguments_.junit, junit_xml("train", interrupted));
    console_.failure(code, interrupted.what(), interrupted.hint());
    return code;
  }

  std::string report(const Trained& trained) {
    Runner runner(trained.model.data(), arguments_.device);
    const Rows& rows = plan_.rows.test         ? plan_.rows.test
                       : plan_.rows.validation ? plan_.rows.validation
                                               : plan_.rows.train;
    return html_report(
        {.model_name = saved_as_.filename().string(),
         .rows_name = plan_.rows.test         ? "test rows"
                      : plan_.rows.validation ? "validation rows"
                                              : "training rows",
         .scores = trained.scores,
         .estimates = trained.estimates,
         .threshold = plan_.threshold,
         .history = trained.history,
         .best_epochs = trained.best_epochs,
         .verdicts = verdicts_,
         .notes = console_.notes(),
         .importances = importances_.emplace(importances_with_progress(runner, rows, console_)),
         .config = readable_json(write_spec(plan_.spec, SpecScope::config))},
        runner, rows);
  }

  [[nodiscard]] Json as_json(const Trained& trained) const {
    Json history = Json::array();
    for (const Epoch& epoch : trained.history) history.push_back(write_epoch(epoch));
    Json json{{"model", saved_as_.string()},
              {"seed", plan_.spec.training.seed},
              {"task", task_names(plan_.spec.data.task.value_or(Task{}))},
              {"rows", plan_.rows.train.size()},
              {"epochs", trained.history.size()},
              {"backend", backend_names(arguments_.device.backend)},
              {"simd", trained.simd},
              {"threads", trained.threads},
              {"ranks", arguments_.ranks->size()},
              {"on_disk", !plan_.rows.train->is_resident()},
              {"resumed_from_step", trained.resumed_from_step},
              {"samples_per_second", trained.rows_per_second},
              {"seconds", {{"load", plan_.load_seconds}, {"train", train_seconds_}}},
              {"metrics", scores_json(trained.scores)},
              {"history", history},
              {"requirements", verdicts_json(verdicts_)}};
    if (writes_config()) json["config"] = tuned_config_path(to_.model).string();
    if (trained.best_epochs.size() == 1) json["best_epoch"] = trained.best_epochs.front();
    if (trained.best_epochs.size() > 1) json["best_epochs"] = trained.best_epochs;
    add_decision(json, plan_.objective(), plan_.threshold);
    add_estimates(json, trained.estimates);
    add_importances(json, importances_);
    return json;
  }

  [[nodiscard]] std::string as_text(const Trained& trained) const {
    std::string text = '\n' + aligned(score_grid(trained.scores, trained.estimates)) +
                       findings_text(console_) + verdicts_text(verdicts_, console_) + '\n';
    if (!trained.best_epochs.empty()) {
      const auto [first, last] = std::ranges::minmax(trained.best_epochs);
      text += fmt::format("The weights are from {}, the best of {}.\n",
                          first == last ? fmt::format("epoch {}", first)
                                        : fmt::format("epochs {} to {}", first, last),
                          trained.history.size());
    }
    if (plan_.spec.training.loss.label_smoothing > 0)
      text +=
          "loss: includes label smoothing, so even a perfect model stays above 0. Compare models "
          "by log_loss.\n";
    if (plan_.members.size() > 1)
      text +=
          "fold: out-of-fold scores. Each training row is scored only by networks that did not "
          "train on it.\n";
    if (plan_.spec.threshold) text += fmt::format("The threshold is {:.4g}.\n", plan_.threshold);
    if (arguments_.report) text += "Wrote " + printable(*arguments_.report) + '\n';
    if (writes_config()) text += "Wrote " + printable(tuned_config_path(to_.model).string()) + '\n';
    text += "Wrote " + printable(saved_as_.string());
    return text + (all_passed(verdicts_)
                       ? "\n"
                       : fmt::format(", and left {} as it was\n", printable(to_.model.string())));
  }

  const Arguments& arguments_;
  Console& console_;
  Config config_;
  Destinations to_;
  Plan plan_;
  std::vector<Verdict> verdicts_;
  std::optional<Importances> importances_;
  Path saved_as_;
  bool is_saved_ = false;  // already, by a run within a time budget
  double train_seconds_ = 0;
};

}  // namespace

int run_train(const Arguments& arguments, Console& console) {
  TrainCommand command(arguments, console);
  return with_junit_errors(arguments, "train", [&] { return command.run(); });
}

}  // namespace vnet::app
