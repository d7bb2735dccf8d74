#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>

#include "vnet/model/model.hpp"
#include "vnet/plan/score_settings.hpp"
#include "vnet/predict/held_out.hpp"
#include "vnet/report/junit.hpp"
#include "vnet/report/markup.hpp"
#include "vnet/report/report.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/spec/write_spec.hpp"

#include "commands.hpp"
#include "file_uses.hpp"
#include "outcome.hpp"
#include "settings.hpp"
#include "summary.hpp"

namespace vnet::app {
namespace {

constexpr std::array residual_shares{0.0, 0.05, 0.25, 0.5, 0.75, 0.95, 1.0};
constexpr std::array residual_names{"min", "5%", "25%", "50%", "75%", "95%", "max"};
// Wider matrices fit no terminal, and far wider ones no memory.
constexpr std::size_t most_printed_classes = 30;
constexpr std::size_t most_json_classes = 2'000;

HeldOut rows_to_score(const Arguments& arguments, const Spec& spec) {
  if (const auto source = given_source(arguments)) return {*source, spec.data};
  if (spec.data.test.source) return {*spec.data.test.source, spec.data};
  if (spec.data.test && spec.data.train) return {*spec.data.train, spec.data, true};
  throw Error(Failure::usage, "there is no data to score",
              "pass --data FILE, or set data.test in the config");
}

std::string classes_text(const Evaluation& evaluation) {
  const Targets& targets = evaluation.targets();
  const auto label = [&](std::size_t i, std::size_t length) {
    return shortened(targets.classes[i], length);
  };
  Grid by_class{{"class", "precision", "recall", "f1", "rows"}};
  for (const ClassScore& score : evaluation.class_scores()) {
    by_class.push_back({label(by_class.size() - 1, 32), figure(score.precision()),
                        figure(score.recall()), figure(score.f1()), std::to_string(score.actual)});
  }
  if (!targets.picks_one_class() || targets.width() > most_printed_classes)
    return aligned(by_class);

  const auto counts = evaluation.confusion_matrix();
  Grid matrix{{"actual \\ predicted"}};
  for (std::size_t actual = 0; actual < targets.width(); ++actual) {
    matrix.front().push_back(label(actual, 12));
    matrix.push_back({label(actual, 32)});
    for (std::size_t guess = 0; guess < targets.width(); ++guess)
      matrix.back().push_back(std::to_string(counts(actual, guess)));
  }
  return aligned(by_class) + '\n' + aligned(matrix);
}

std::string residuals_text(const Evaluation& evaluation) {
  Grid rows{{"actual - predicted"}};
  rows.front().insert(rows.front().end(), residual_names.begin(), residual_names.end());
  for (std::size_t i = 0; i < evaluation.targets().width(); ++i) {
    rows.push_back({shortened(evaluation.targets().columns[i].name, 32)});
    for (const double value : evaluation.residual_quantiles(i, residual_shares))
      rows.back().push_back(figure(value));
  }
  return aligned(rows);
}

void add_details(Json& json, const Evaluation& evaluation) {
  const Targets& targets = evaluation.targets();
  json["classes"] = targets.classes;
  json["confusion_matrix"] = Json::array();
  if (targets.form == TargetForm::values) {
    for (std::size_t i = 0; i < targets.width(); ++i) {
      const std::vector<double> values = evaluation.residual_quantiles(i, residual_shares);
      for (std::size_t q = 0; q < values.size(); ++q)
        json["residuals"][targets.columns[i].name][residual_names.at(q)] = values[q];
    }
    return;
  }
  for (const ClassScore& score : evaluation.class_scores()) {
    Json& list = json["per_class"];
    list.push_back({{"class", targets.classes[list.size()]},
                    {"precision", score.precision()},
                    {"recall", score.recall()},
                    {"f1", score.f1()},
                    {"rows", score.actual}});
  }
  if (!targets.picks_one_class() || targets.width() > most_json_classes) return;
  const auto counts = evaluation.confusion_matrix();
  for (std::size_t actual = 0; actual < targets.width(); ++actual)
    json["confusion_matrix"].push_back(std::span(&counts(actual, 0), targets.width()));
}

int evaluate(const Arguments& arguments, const Spec& spec, const Path& weights, const HeldOut& rows,
             Console& console) {
  arguments.device.check();
  const Model model = Model::load(weights);
  const Targets& targets = model.data().preprocessing.targets;
  const std::vector<Requirement> gates = held_out_gates(arguments, spec.require, "test_", "eval");
  std::vector<Metric> all_are_reported;
  for (const Requirement& gate : gates)
    demand_score(gate.metric, targets, "the requirement " + quote(gate.rule), all_are_reported);
  if (arguments.threshold) check_threshold_applies(targets, "--threshold");
  const double threshold = arguments.threshold.value_or(model.data().threshold);

  const Rows samples =
      read_held_out(rows, model.data(), arguments.device.usable_threads(), console.notes());
  Runner runner(model.data(), arguments.device);
  const Evaluation evaluation = runner.evaluate(samples, threshold);
  const Scores scores = evaluation.scores(fitting_metrics(targets));
  std::vector<Verdict> verdicts = judge(gates, scores);
  if (arguments.baseline) {
    verdicts.push_back(
        compare_with_baseline({*arguments.baseline, arguments.metric, arguments.tolerance}, rows,
                              samples, model.data(), scores, arguments.device));
  }
  judge_warnings(arguments, console.notes(), verdicts);

  const std::string file =
      rows.source.file == "-" ? "standard input" : rows.source.file.filename().string();
  if (arguments.junit) write_file(*arguments.junit, junit_xml("eval", verdicts));
  if (arguments.report) {
    write_file(
        *arguments.report,
        html_report({.model_name = weights.filename().string(),
                     .rows_name = (rows.is_test_share ? "test rows of " : "rows of ") + file,
                     .scores = scores,
                     .threshold = threshold,
                     .verdicts = verdicts,
                     .warnings = console.notes().warnings(),
                     .config = readable_json(write_spec(model.data().spec, SpecScope::model))},
                    runner, samples));
  }
  if (arguments.json) {
    Json json{{"rows", evaluation.rows()},
              {"metrics", scores_json(scores)},
              {"requirements", verdicts_json(verdicts)}};
    add_details(json, evaluation);
    add_decision(json, targets, threshold);
    console.result_json(std::move(json));
  } else {
    const std::string decision =
        targets.is_binary() ? fmt::format("; {} is positive from {:.4g}",
                                          quote(targets.classes[targets.positive]), threshold)
                            : "";
    console.result(fmt::format(
        "Scored {}{}\n\n{}\n{}{}",
        counted(evaluation.rows(), rows.is_test_share ? "test row" : "row"), decision,
        aligned(score_grid(scores)),
        targets.form == TargetForm::values ? residuals_text(evaluation) : classes_text(evaluation),
        verdicts_text(verdicts, console)));
  }
  return conclude(verdicts, console);
}

}  // namespace

int run_eval(const Arguments& arguments, Console& console) {
  const Spec spec = scoring_spec(arguments);
  const Path weights = weights_path(arguments, spec);
  const HeldOut rows = rows_to_score(arguments, spec);
  if (arguments.baseline && rows.source.is_pipe()) {
    throw Error(Failure::usage,
                "--baseline reads the data once for each model, which a pipe does not allow",
                "save the data to a file first");
  }
  FileUses files;
  for (const auto& file : {arguments.config, arguments.baseline}) files.reads(file);
  files.reads(weights);
  files.reads_source(rows.source);
  files.reads_data_of(spec);
  files.writes(arguments.report, "--report");
  files.writes(arguments.junit, "--junit");
  files.check();
  return with_junit_errors(arguments, "eval",
                           [&] { return evaluate(arguments, spec, weights, rows, console); });
}

}  // namespace vnet::app
