#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "vnet/metrics/registry.hpp"
#include "vnet/model/model.hpp"
#include "vnet/predict/held_out.hpp"
#include "vnet/report/junit.hpp"
#include "vnet/report/report.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/spec/write_spec.hpp"

#include "breakdown.hpp"
#include "commands.hpp"
#include "file_uses.hpp"
#include "outcome.hpp"
#include "settings.hpp"
#include "summary.hpp"

namespace vnet::app {
namespace {

HeldOut rows_to_score(const Arguments& arguments, const Spec& spec) {
  if (const auto source = given_source(arguments)) return {*source, spec.data};
  if (spec.data.test.source) return {*spec.data.test.source, spec.data};
  if (spec.data.test && spec.data.train) return {*spec.data.train, spec.data, true};
  throw Error(Failure::usage, "there is no data to score",
              "pass --data FILE, or set data.test in the config");
}

int evaluate(const Arguments& arguments, const Spec& spec, const Path& weights, const HeldOut& rows,
             Console& console) {
  arguments.device.check();
  const Model model = Model::load(weights);
  const Objective& objective = model.data().objective();
  const std::vector<Requirement> gates = held_out_gates(arguments, spec.require, "test_", "eval");
  std::vector<Metric> all_are_reported;
  for (const Requirement& gate : gates)
    demand_score(gate.metric, objective, "the requirement " + quote(gate.rule), all_are_reported);
  if (arguments.threshold) objective.check_threshold_applies("--threshold");
  const double threshold = arguments.threshold.value_or(model.data().threshold);

  const Rows samples =
      read_held_out(rows, model.data(), arguments.device.usable_threads(), console.notes());
  Runner runner(model.data(), arguments.device);
  const Evaluation evaluation = runner.evaluate(samples, threshold);
  const Scores scores = scores_of(evaluation, objective.metrics());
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
    add_breakdown(json, evaluation);
    add_decision(json, objective, threshold);
    console.result_json(std::move(json));
  } else {
    const std::optional<std::size_t> positive = objective.positive();
    const std::string decision =
        positive ? fmt::format("; {} is positive from {:.4g}",
                               quote(objective.targets().classes[*positive]), threshold)
                 : "";
    console.result(fmt::format("Scored {}{}\n\n{}\n{}{}",
                               counted(evaluation.rows(), rows.is_test_share ? "test row" : "row"),
                               decision, aligned(score_grid(scores)), breakdown_text(evaluation),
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
