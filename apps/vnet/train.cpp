#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cstdint>

#include "vnet/core/files.hpp"
#include "vnet/core/format.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/dataset/rows.hpp"
#include "vnet/nn/factory.hpp"
#include "vnet/predict/importance.hpp"
#include "vnet/report/junit.hpp"
#include "vnet/report/report.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/run/across_ranks.hpp"
#include "vnet/run/training.hpp"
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
    Checkpoints checkpoints(to_.checkpoint, ranks);
    const std::uint64_t seed = agreed_seed(ranks, checkpoints.seed());
    Notes once = console_.notes().without_repeats();
    plan_ = checkpoints.plan_with([&](FileFormat format) {
      return make_plan(config_, seed, arguments_.device.usable_threads(), once,
                       {.share = ranks.share(), .format = format});
    });
    console_.status(describe_data(plan_) + describe_training(plan_));

    const std::optional<Trained> trained = train_with_progress(checkpoints);
    if (!trained) return report_interruption();
    verdicts_ = judge(plan_.spec.require, trained->scores);
    judge_warnings(arguments_, console_.notes(), verdicts_);
    saved_as_ = all_passed(verdicts_) ? to_.model : to_.rejected;
    if (ranks.leads()) {
      if (arguments_.junit) write_file(*arguments_.junit, junit_xml("train", verdicts_));
      trained->model.save(saved_as_);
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
  std::optional<Trained> train_with_progress(Checkpoints& checkpoints) {
    Progress progress(console_, arguments_.ranks->leads() ? arguments_.log : std::nullopt,
                      plan_.spec.training.epochs);
    const Callbacks callbacks{
        .started = [&](const Ensemble& ensemble) { progress.start(ensemble); },
        .tick =
            [&](const Ensemble& ensemble) {
              progress.tick(ensemble);
              return !is_interrupted();
            },
        .epoch_done = [&](const Epoch& epoch) { progress.epoch_done(epoch); }};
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
    const Error interrupted = interruption("training", to_.checkpoint.file);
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
          "fold: out-of-fold scores. Each training row is scored by one network that did not train "
          "on it.\n";
    if (plan_.spec.threshold) text += fmt::format("The threshold is {:.4g}.\n", plan_.threshold);
    if (arguments_.report) text += "Wrote " + printable(*arguments_.report) + '\n';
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
  double train_seconds_ = 0;
};

}  // namespace

int run_train(const Arguments& arguments, Console& console) {
  TrainCommand command(arguments, console);
  return with_junit_errors(arguments, "train", [&] { return command.run(); });
}

}  // namespace vnet::app
