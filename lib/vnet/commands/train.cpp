#include <fmt/format.h>

#include "vnet/commands/epochs.hpp"
#include "vnet/commands/model_files.hpp"
#include "vnet/commands/result_json.hpp"
#include "vnet/commands/settings.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/fit/training.hpp"
#include "vnet/model/file/health_json.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/report/report.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/report/summary.hpp"
#include "vnet/spec/members.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet::commands {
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
  if (!trained.prepared->has_naive_forecasts || trained.estimates.empty()) return "";
  return "naive: the better of each series' last value, and its value of a season earlier or its "
         "mean.\n";
}

class TrainCommand {
 public:
  TrainCommand(const TrainRequest& request, Caller& caller)
      : request_(request),
        caller_(caller),
        run_("train", request, caller),
        deadline_(deadline_of(request)),
        config_(training_config(request, request.require)),
        to_(request, read_spec(config_, layer_types()), false, run_),
        epochs_(caller, caller.ranks->leads() ? request.log : std::nullopt) {
    run_.files().writes(request.log, "--log", FileKind::log);
    run_.files().writes(request.out_of_fold, "--out-of-fold", FileKind::table);
  }

  Result perform() {
    return run_.perform([this] { return work(); });
  }

 private:
  Result work() {
    Ranks& ranks = *caller_.ranks;
    const bool has_budget = deadline_.is_set();
    if (has_budget && ranks.size() > 1)
      throw Error(Failure::usage, "--time-budget is for one process, which uses all its cores",
                  "run it without mpirun, or use vnet tune");
    Checkpoints checkpoints(has_budget ? CheckpointOptions() : to_.checkpoint, config_, ranks);
    Prepared prepared = checkpoints.prepare({.threads = caller_.device.usable_threads(),
                                             .share = ranks.share(),
                                             .columns = request_.columns,
                                             .validation_columns = request_.validation_columns,
                                             .needs_all_folds = request_.out_of_fold.has_value()},
                                            caller_.notes);
    if (request_.out_of_fold) require_all_folds(prepared);
    caller_.status(describe_data(prepared) + describe_training(prepared));

    caller_.set_stoppable(true);
    const Stopwatch training;
    std::optional<Trained> finished =
        train(std::move(prepared),
              {caller_.device, deadline_, has_budget ? watch_budget() : watch_epochs(),
               has_budget ? nullptr : &checkpoints, &ranks},
              caller_.notes);
    train_seconds_ = training.seconds();
    if (!finished && is_saved_)
      throw Interrupted({Failure::usage, "training was interrupted",
                         printable(to_.model.string()) + " is the best model so far"});
    if (!finished) throw to_.interruption("training", !has_budget && to_.checkpoint.is_there());
    const auto trained = std::make_shared<const Trained>(std::move(*finished));
    if (has_budget) epochs_.log_all(trained->run.history);
    judge_and_save(*trained, checkpoints);
    // The report can take long, and Ctrl-C must then cost no more than the report.
    caller_.set_stoppable(false);
    if (request_.report) {
      const std::string page = report(*trained);  // It needs the rows of all ranks.
      if (ranks.leads()) write_file(*request_.report, page);
    }

    Result result = caller_.wants_text ? as_text(*trained) : Result{.json = as_json(*trained)};
    result.model = trained->model;
    result.trained = trained;
    return result;
  }

  void judge_and_save(const Trained& trained, const Checkpoints& checkpoints) {
    std::vector<Verdict> verdicts = judge(trained.spec.require, trained.scores);
    if (trained.unmet_goal) verdicts.push_back(*trained.unmet_goal);
    run_.conclude(std::move(verdicts));
    if (!caller_.ranks->leads()) return;
    if (!run_.passed() && request_.saves_model) trained.model.save(to_.rejected);
    if (run_.passed() && !is_saved_) to_.write(trained.model, trained.spec, caller_.notes);
    checkpoints.clean_up();
    if (request_.out_of_fold) write_out_of_fold(*request_.out_of_fold, trained);
  }

  [[nodiscard]] const Path& saved_as() const { return run_.passed() ? to_.model : to_.rejected; }

  Watcher watch_budget() {
    const auto tick = [this](const Proposal&, const Ensemble&) {
      caller_.progress({"budget", deadline_.clock.seconds() / deadline_.seconds, best_score_});
      return !caller_.wants_stop();
    };
    const auto improved = [this](const Trained& trained) {
      const std::string name = "fold_" + metric_names(error_metric(trained.prepared->targets()));
      best_score_ = {{name, find_score(trained.scores, name).value_or(std::nan(""))}};
      caller_.status(fmt::format("{:5.1f} s{}  {}\n", deadline_.clock.seconds(),
                                 first_scores(best_score_),
                                 counted(trained.spec.ensemble, "network")));
      // Each better model is saved, so that a kill loses little. But a run that might yet fail a
      // gate must not replace the old model.
      is_saved_ = request_.saves_model && !is_stream(to_.model) && !to_.may_be_rejected;
      if (is_saved_) to_.write(trained.model, trained.spec, caller_.notes);
    };
    return {.tick = tick, .improved = improved};
  }

  Watcher watch_epochs() {
    static constexpr auto is_model = [](const Proposal& proposal) {
      return proposal.role == Proposal::Role::model;
    };
    const auto started = [this, had_trials = false](const Proposal& proposal,
                                                    const Ensemble& ensemble) mutable {
      if (std::exchange(had_trials, true) && is_model(proposal))
        caller_.status(describe_training(*proposal.prepared, proposal.blend.spec));
      if (is_model(proposal)) epochs_.start(ensemble);
    };
    const auto tick = [this](const Proposal& proposal, const Ensemble& ensemble) {
      if (is_model(proposal)) {
        epochs_.tick();
      } else {
        caller_.progress({"trials", ensemble.progress().share});
      }
      return !caller_.wants_stop();
    };
    const auto epoch_done = [this](const Proposal& proposal, const Epoch& epoch) {
      if (is_model(proposal)) epochs_.epoch_done(epoch);
    };
    return {started, tick, epoch_done};
  }

  std::string report(const Trained& trained) {
    Runner runner(trained.model.data(), caller_.device);
    const PreparedRows& all = trained.prepared->rows;
    const Rows& rows = all.test ? all.test : all.validation ? all.validation : all.train;
    const bool has_no_score = trained.prepared->is_too_small_to_score;
    std::optional<Evaluation> out_of_fold;
    if (!all.test && !all.validation && trained.out_of_fold)
      out_of_fold = trained.out_of_fold->evaluate(trained.model.data().threshold);
    return html_report({.model_name = saved_as().filename().string(),
                        .rows_name = all.test         ? "test rows"
                                     : all.validation ? "validation rows"
                                     : out_of_fold    ? "out-of-fold rows"
                                                      : "training rows",
                        .predicted = std::move(out_of_fold),
                        .scores = has_no_score ? Scores() : trained.scores,
                        .estimates = trained.estimates,
                        .threshold = trained.model.data().threshold,
                        .history = trained.run.history,
                        .best_epochs = trained.best_epochs,
                        .ensemble = trained.out_of_fold ? &trained.out_of_fold->blend() : nullptr,
                        .verdicts = run_.verdicts(),
                        .notes = caller_.notes,
                        .importances = run_.importances(runner, rows),
                        .config = readable_json(write_spec(trained.spec, SpecScope::config)),
                        .tests_intervals = static_cast<bool>(all.test)},
                       runner, rows);
  }

  [[nodiscard]] Json as_json(const Trained& trained) const {
    Json history = Json::array();
    for (const Epoch& epoch : trained.run.history) history.push_back(write_epoch(epoch));
    Json json{{"model", saved_as().string()},
              {"seed", trained.spec.training.seed},
              {"task", task_names(trained.spec.data.task.value_or(Task{}))},
              {"rows", trained.prepared->rows.train.size()},
              {"epochs", trained.run.history.size()},
              {"backend", backend_names(caller_.device.backend)},
              {"simd", trained.run.simd},
              {"threads", trained.run.threads},
              {"ranks", caller_.ranks->size()},
              {"on_disk", !trained.prepared->rows.train->is_resident()},
              {"resumed_from_step", trained.run.resumed_from_step},
              {"samples_per_second", trained.run.rows_per_second},
              {"seconds", {{"load", trained.prepared->load_seconds}, {"train", train_seconds_}}},
              {"metrics", scores_json(trained.scores)},
              {"history", history},
              {"health", write_health(trained.model.data().health)}};
    if (to_.config && run_.passed()) json["config"] = to_.config->string();
    if (trained.best_epochs.size() == 1) json["best_epoch"] = trained.best_epochs.front();
    if (trained.best_epochs.size() > 1) json["best_epochs"] = trained.best_epochs;
    add_decision(json, trained.prepared->targets(), trained.model.data().threshold);
    add_estimates(json, trained.estimates);
    if (trained.prepared->has_naive_forecasts && json.contains("naive"))
      json["naive_series"] = Json(json["naive"]);
    return json;
  }

  [[nodiscard]] Result as_text(const Trained& trained) const {
    std::string text = "\n";
    if (!trained.best_epochs.empty()) {
      const auto [first, last] = std::ranges::minmax(trained.best_epochs);
      text += fmt::format("The weights are from {}, the best of {}.\n",
                          first == last ? fmt::format("epoch {}", first)
                                        : fmt::format("epochs {} to {}", first, last),
                          trained.run.history.size());
    }
    text += folds_text(trained) + naive_series_text(trained);
    if (trained.spec.threshold)
      text += fmt::format("The threshold is {:.4g}.\n", trained.model.data().threshold);
    for (const std::optional<Path>& file : {request_.report, request_.out_of_fold}) {
      if (file) text += "Wrote " + printable(file->string()) + '\n';
    }
    if (to_.config && run_.passed()) text += "Wrote " + printable(to_.config->string()) + '\n';
    text += "Wrote " + printable(saved_as().string());
    if (!run_.passed())
      text += fmt::format(", and left {} as it was", printable(to_.model.string()));
    return {.text = '\n' + aligned(brief_score_grid(trained)), .closing = text + '\n'};
  }

  const TrainRequest& request_;
  Caller& caller_;
  Run run_;
  Deadline deadline_;
  Config config_;
  ModelFiles to_;
  EpochReporter epochs_;
  Scores best_score_;
  bool is_saved_ = false;  // Whether a run within a time budget has saved its best model already.
  double train_seconds_ = 0;
};

}  // namespace

Result run_train(const TrainRequest& request, Caller& caller) {
  return TrainCommand(request, caller).perform();
}

}  // namespace vnet::commands
