#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cstdint>

#include "vnet/core/files.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/fit/search/across_ranks.hpp"
#include "vnet/fit/training.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/report/junit.hpp"
#include "vnet/report/markup.hpp"
#include "vnet/report/report.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/spec/members.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"
#include "vnet/use/evaluate/importance.hpp"

#include "commands.hpp"
#include "interrupts.hpp"
#include "model_files.hpp"
#include "out_of_fold.hpp"
#include "outcome.hpp"
#include "progress.hpp"
#include "settings.hpp"
#include "summary.hpp"

namespace vnet::app {
namespace {

std::string folds_text(const Trained& trained) {
  if (trained.prepared->backtests.predicted.size() > 0)
    return "fold: backtests. Later rows are predicted by models that trained only on earlier "
           "ones.\n";
  if (trained.spec.ensemble == 1) return "";
  return std::string_view(fold_prefix(trained.spec)) == "fold_"
             ? "fold: out-of-fold scores. Each training row is scored only by networks that did "
               "not train on it.\n"
             : "part: out-of-fold scores, of only those training rows that some network did not "
               "train on.\n";
}

std::string naive_series_text(const Trained& trained) {
  const std::optional<NaiveSeries>& naive = trained.naive_series;
  if (!naive) return "";
  return fmt::format(
      "Repeating {} would give{}.\n",
      naive->is_seasonal ? "the value of one season earlier" : "the last known value",
      first_scores(naive->scores));
}

class TrainCommand {
 public:
  TrainCommand(const Arguments& arguments, Console& console)
      : arguments_(arguments),
        console_(console),
        config_(training_config(arguments)),
        spec_(read_spec(config_, layer_types())),
        to_(arguments, spec_, false) {}

  int run() {
    arguments_.device.check();
    Ranks& ranks = *arguments_.ranks;
    if (has_budget() && ranks.size() > 1)
      throw Error(Failure::usage, "--time-budget is for one process, which uses all its cores",
                  "run it without mpirun, or use vnet tune");
    Checkpoints checkpoints(has_budget() ? CheckpointOptions() : to_.checkpoint, config_, ranks);
    Prepared prepared = checkpoints.prepare({.threads = arguments_.device.usable_threads(),
                                             .share = ranks.share(),
                                             .needs_all_folds = arguments_.out_of_fold.has_value()},
                                            console_.notes());
    if (arguments_.out_of_fold) require_all_folds(prepared);
    console_.status(describe_data(prepared) + describe_training(prepared));

    Progress progress(console_, ranks.leads() ? arguments_.log : std::nullopt);
    catch_interrupts();
    const Stopwatch training;
    const std::optional<Trained> trained =
        train(std::move(prepared),
              {arguments_.device, arguments_.deadline,
               has_budget() ? watch_budget(progress) : watch_epochs(progress),
               has_budget() ? nullptr : &checkpoints, &ranks},
              console_.notes());
    train_seconds_ = training.seconds();
    if (!trained) return report_interruption();
    if (has_budget()) progress.log_all(trained->run.history);

    verdicts_ = judge(trained->spec.require, trained->scores);
    if (trained->unmet_goal) verdicts_.push_back(*trained->unmet_goal);
    judge_warnings(arguments_, console_.notes(), verdicts_);
    saved_as_ = all_passed(verdicts_) ? to_.model : to_.rejected;
    if (ranks.leads()) {
      if (arguments_.junit) write_file(*arguments_.junit, junit_xml("train", verdicts_));
      if (!all_passed(verdicts_)) trained->model.save(to_.rejected);
      if (all_passed(verdicts_) && !is_saved_) to_.write(*trained, trained->spec, console_.notes());
      checkpoints.clean_up();
      if (arguments_.out_of_fold) write_out_of_fold(*arguments_.out_of_fold, *trained);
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
  [[nodiscard]] bool has_budget() const { return arguments_.deadline.is_set(); }

  Watcher watch_budget(Progress& progress) {
    const Deadline& deadline = arguments_.deadline;
    const auto tick = [this, &progress, &deadline](const Proposal&, const Ensemble&) {
      progress.show("budget", deadline.clock.seconds() / deadline.seconds, best_score_);
      return !is_interrupted();
    };
    const auto improved = [this, &deadline](const Trained& trained) {
      const std::string name = "fold_" + metric_names(error_metric(trained.prepared->targets()));
      best_score_ = fmt::format("{} {}", name,
                                figure(find_score(trained.scores, name).value_or(std::nan(""))));
      console_.status(fmt::format("{:5.1f} s  {}  {}\n", deadline.clock.seconds(), best_score_,
                                  counted(trained.spec.ensemble, "network")));
      // So that a kill loses little. A run that might yet fail a gate must not replace the old
      // model.
      is_saved_ = !is_stream(to_.model) && !to_.may_be_rejected;
      if (is_saved_) to_.write(trained, trained.spec, console_.notes());
    };
    return {.tick = tick, .improved = improved};
  }

  Watcher watch_epochs(Progress& progress) {
    static constexpr auto is_model = [](const Proposal& proposal) {
      return proposal.role == Proposal::Role::model;
    };
    const auto started = [this, &progress, had_trials = false](const Proposal& proposal,
                                                               const Ensemble& ensemble) mutable {
      if (std::exchange(had_trials, true) && is_model(proposal))
        console_.status(describe_training(*proposal.prepared, proposal.blend.spec));
      if (is_model(proposal)) progress.start(ensemble);
    };
    const auto tick = [&progress](const Proposal& proposal, const Ensemble& ensemble) {
      if (is_model(proposal)) {
        progress.tick(ensemble);
      } else {
        progress.show("trials", ensemble.progress().share);
      }
      return !is_interrupted();
    };
    const auto epoch_done = [&progress](const Proposal& proposal, const Epoch& epoch) {
      if (is_model(proposal)) progress.epoch_done(epoch);
    };
    return {started, tick, epoch_done};
  }

  int report_interruption() {
    if (!arguments_.ranks->leads()) return 0;
    const int code = interrupted_exit_code();
    const Error interrupted =
        is_saved_ ? Error(Failure::usage, "training was interrupted",
                          printable(to_.model.string()) + " is the best model so far")
                  : interruption("training", !has_budget() && to_.checkpoint.is_there()
                                                 ? to_.checkpoint.file
                                                 : Path());
    if (arguments_.junit) write_file(*arguments_.junit, junit_xml("train", interrupted));
    console_.failure(code, interrupted.what(), interrupted.hint());
    return code;
  }

  std::string report(const Trained& trained) {
    Runner runner(trained.model.data(), arguments_.device);
    const PreparedRows& all = trained.prepared->rows;
    const Rows& rows = all.test ? all.test : all.validation ? all.validation : all.train;
    return html_report(
        {.model_name = saved_as_.filename().string(),
         .rows_name = all.test         ? "test rows"
                      : all.validation ? "validation rows"
                                       : "training rows",
         .scores = trained.scores,
         .estimates = trained.estimates,
         .threshold = trained.model.data().threshold,
         .history = trained.run.history,
         .best_epochs = trained.best_epochs,
         .verdicts = verdicts_,
         .notes = console_.notes(),
         .importances = importances_.emplace(importances_with_progress(runner, rows, console_)),
         .config = readable_json(write_spec(trained.spec, SpecScope::config)),
         .tests_intervals = static_cast<bool>(all.test)},
        runner, rows);
  }

  [[nodiscard]] Json as_json(const Trained& trained) const {
    Json history = Json::array();
    for (const Epoch& epoch : trained.run.history) history.push_back(write_epoch(epoch));
    Json json{{"model", saved_as_.string()},
              {"seed", trained.spec.training.seed},
              {"task", task_names(trained.spec.data.task.value_or(Task{}))},
              {"rows", trained.prepared->rows.train.size()},
              {"epochs", trained.run.history.size()},
              {"backend", backend_names(arguments_.device.backend)},
              {"simd", trained.run.simd},
              {"threads", trained.run.threads},
              {"ranks", arguments_.ranks->size()},
              {"on_disk", !trained.prepared->rows.train->is_resident()},
              {"resumed_from_step", trained.run.resumed_from_step},
              {"samples_per_second", trained.run.rows_per_second},
              {"seconds", {{"load", trained.prepared->load_seconds}, {"train", train_seconds_}}},
              {"metrics", scores_json(trained.scores)},
              {"history", history},
              {"requirements", verdicts_json(verdicts_)}};
    if (to_.config && all_passed(verdicts_)) json["config"] = to_.config->string();
    if (trained.best_epochs.size() == 1) json["best_epoch"] = trained.best_epochs.front();
    if (trained.best_epochs.size() > 1) json["best_epochs"] = trained.best_epochs;
    add_decision(json, trained.prepared->targets(), trained.model.data().threshold);
    add_estimates(json, trained.estimates);
    add_importances(json, importances_);
    if (trained.naive_series) json["naive_series"] = scores_json(trained.naive_series->scores);
    return json;
  }

  [[nodiscard]] std::string as_text(const Trained& trained) const {
    std::string text = '\n' + aligned(score_grid(trained.scores, trained.estimates)) +
                       caveats_text(console_) + verdicts_text(verdicts_, console_) + '\n';
    if (!trained.best_epochs.empty()) {
      const auto [first, last] = std::ranges::minmax(trained.best_epochs);
      text += fmt::format("The weights are from {}, the best of {}.\n",
                          first == last ? fmt::format("epoch {}", first)
                                        : fmt::format("epochs {} to {}", first, last),
                          trained.run.history.size());
    }
    if (trained.spec.training.loss.label_smoothing > 0)
      text +=
          "loss: includes label smoothing, so even a perfect model stays above 0. Compare models "
          "by log_loss.\n";
    text += folds_text(trained) + naive_series_text(trained);
    if (trained.spec.threshold)
      text += fmt::format("The threshold is {:.4g}.\n", trained.model.data().threshold);
    for (const Arguments::Text& file : {arguments_.report, arguments_.out_of_fold}) {
      if (file) text += "Wrote " + printable(*file) + '\n';
    }
    if (to_.config && all_passed(verdicts_))
      text += "Wrote " + printable(to_.config->string()) + '\n';
    text += "Wrote " + printable(saved_as_.string());
    return text + (all_passed(verdicts_)
                       ? "\n"
                       : fmt::format(", and left {} as it was\n", printable(to_.model.string())));
  }

  const Arguments& arguments_;
  Console& console_;
  Config config_;
  Spec spec_;
  ModelFiles to_;
  std::string best_score_;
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
