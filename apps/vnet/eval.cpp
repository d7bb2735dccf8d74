#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <span>

#include "vnet/core/notes.hpp"
#include "vnet/core/scores.hpp"
#include "vnet/core/text.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/metrics/findings.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/model/model.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/model/objective/prediction.hpp"
#include "vnet/report/junit.hpp"
#include "vnet/report/report.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/spec/write_spec.hpp"
#include "vnet/use/evaluate/baseline.hpp"
#include "vnet/use/evaluate/coverage.hpp"
#include "vnet/use/evaluate/held_out.hpp"
#include "vnet/use/evaluate/importance.hpp"
#include "vnet/use/evaluate/segments.hpp"
#include "vnet/use/intervals.hpp"

#include "breakdown.hpp"
#include "commands.hpp"
#include "file_uses.hpp"
#include "outcome.hpp"
#include "settings.hpp"
#include "summary.hpp"

namespace vnet::app {
namespace {

HeldOut rows_to_score(const Arguments& arguments, const Spec& spec) {
  using enum HeldOut::Kind;
  const bool scores_intervals = arguments.interval.has_value();
  if (const auto source = given_source(arguments))
    return {*source, spec.data, given, scores_intervals};
  if (spec.data.test.source)
    return {*spec.data.test.source, spec.data, test_file, scores_intervals};
  if (spec.data.test && spec.data.train)
    return {*spec.data.train, spec.data, test_share, scores_intervals};
  throw Error(Failure::usage, "there is no data to score",
              "pass --data FILE, or set data.test in the config");
}

struct Results {
  Evaluation evaluation;
  double threshold;
  std::size_t seen_rows;
  Estimates estimates{};
  std::vector<Segment> segments{};
  std::optional<Comparison> comparison{};
  std::optional<Importances> importances{};
  std::vector<Verdict> verdicts{};
};

Json results_json(const Results& results) {
  Json json{{"rows", results.evaluation.rows()},
            {"seen_rows", results.seen_rows},
            {"metrics", scores_json(scores_in(results.estimates))},
            {"requirements", verdicts_json(results.verdicts)}};
  add_estimates(json, results.estimates);
  add_breakdown(json, results.evaluation);
  add_decision(json, results.evaluation.targets(), results.threshold);
  if (const auto& with = results.comparison) {
    json["baseline"] = {{"metric", with->metric},
                        {"value", with->value},
                        {"difference", with->difference},
                        {"interval", {with->interval.low, with->interval.high}},
                        {"rows", with->rows}};
  }
  for (const Segment& segment : results.segments)
    json["segments"].push_back({{"column", segment.column},
                                {"value", segment.value},
                                {"rows", segment.rows},
                                {"metrics", scores_json(segment.scores)}});
  add_importances(json, results.importances);
  return json;
}

std::string results_text(const Results& results, const char* row_noun, Console& console) {
  const Evaluation& evaluation = results.evaluation;
  const std::optional<std::size_t> positive = evaluation.targets().positive_class();
  const std::string decision =
      positive ? fmt::format("; {} is positive from {:.4g}",
                             quote(evaluation.targets().classes[*positive]), results.threshold)
               : "";
  std::string text =
      fmt::format("Scored {}{}\n\n{}\n{}", counted(evaluation.rows(), row_noun), decision,
                  aligned(score_grid(scores_in(results.estimates), results.estimates)),
                  breakdown_text(evaluation));
  for (const Grid& grid : segment_grids(results.segments)) text += '\n' + aligned(grid);
  if (results.comparison) text += '\n' + printable(comparison_text(*results.comparison)) + '\n';
  return text + caveats_text(console) + verdicts_text(results.verdicts, console);
}

void note_doubts(const Evaluation& evaluation, std::span<const Requirement> gates,
                 const Scores& scores, Notes& notes) {
  note_duplicates(evaluation, "scored rows", notes);
  if (const double unknown = evaluation.totals().unknown; unknown > 0)
    notes.caveat(
        {Topic::rare_classes},
        counted(static_cast<std::size_t>(unknown), "row") +
            " with a label that training never saw: each counts as a mistake, and is in no "
            "row of the confusion matrix");
  if (is_no_better_than_naive(evaluation)) {
    notes.caveat(
        {Topic::no_skill},
        "on these rows the model is no better than the naive prediction: it has learned nothing "
        "general, or the rows differ from its training rows, which vnet drift shows; skill gates "
        "on this");
  }
  for (const Requirement& gate : gates) {
    if (score_called(scores, ScoreName(gate.metric).base)) continue;
    notes.caveat({Topic::settings},
                 fmt::format("{} is undefined, since {}", gate.metric,
                             ScoreName(gate.metric).is_weighted()
                                 ? "the rows have no weights"
                                 : "the model's record of its training rows covers none of these"));
  }
}

Estimates estimates_of(const Evaluation& evaluation, const Rows& rows, Runner& runner,
                       std::optional<double> level) {
  Estimates estimates = estimate(evaluation, metrics_for(evaluation.targets()));
  if (level)
    std::ranges::move(measure_coverage(runner, rows, *level).estimates,
                      std::back_inserter(estimates));
  return estimates;
}

// What gates with `test_` are about: only rows that are surely new to the model.
Scores test_scores(const Results& results, const CheckedRows& all, Runner& runner,
                   std::optional<double> level, Notes& notes) {
  const Rows rows = all.novelty.only_new(all.rows);
  if (rows.size() == all.rows.size()) return prefixed("test_", scores_in(results.estimates));
  const std::string finding =
      fmt::format("{} of {} are surely new to the model", with_commas(rows.size()),
                  counted(all.rows.size(), "row"));
  if (rows.size() < fewest_new_rows) {
    notes.caveat(
        {Topic::held_out_rows},
        finding + ", too few for a gate with test_; pass --data with rows that it has not seen");
    return {};
  }
  notes.notice({Topic::held_out_rows}, finding + ", and gates with test_ judge only those");
  const Evaluation evaluation =
      runner.evaluate(rows, results.threshold, runner.model().reference());
  return prefixed("test_", scores_in(estimates_of(evaluation, rows, runner, level)));
}

std::vector<Requirement> checked_gates(const Arguments& arguments, const Spec& spec,
                                       const ModelData& model) {
  const std::vector<Requirement> gates = held_out_gates(arguments, spec.require, "test_", "eval");
  std::vector<Metric> all_are_reported;
  for (const Requirement& gate : gates) {
    if (std::ranges::count(coverage_names(model.targets()), ScoreName(gate.metric).base) == 0) {
      demand_gate(gate, model.targets(), model.spec.data, all_are_reported);
    } else if (!arguments.interval) {
      throw Error(Failure::usage,
                  "the requirement " + quote(gate.rule) + " is about prediction intervals",
                  "give their level, as in --interval 0.9");
    }
  }
  return gates;
}

int evaluate(const Arguments& arguments, const Spec& spec, const Path& weights, const HeldOut& rows,
             Console& console) {
  arguments.device.check();
  ModelData model = Model::load(weights).data();
  check_assignments(arguments, model.spec);
  model.preprocessing.targets.admits_unknown_labels = arguments.unknown_labels == "wrong";
  const std::vector<Requirement> gates = checked_gates(arguments, spec, model);
  if (arguments.interval) std::ignore = stretches_for(model, *arguments.interval);
  if (arguments.threshold) check_threshold_applies(model.targets(), "--threshold");
  const double threshold = arguments.threshold.value_or(model.threshold);

  Notes& notes = console.notes();
  Segments segments(arguments.by, data_spec_for(model, rows.reading));
  const CheckedRows checked =
      read_held_out(rows, model, arguments.device.usable_threads(), notes, &segments);
  const Rows& samples = checked.rows;
  Runner runner(model, arguments.device);
  Results results{runner.evaluate(samples, threshold, model.reference()), threshold,
                  checked.novelty.count_seen(samples)};
  results.estimates = estimates_of(results.evaluation, samples, runner, arguments.interval);
  const Scores scores = scores_in(results.estimates);
  note_doubts(results.evaluation, gates, scores, notes);
  results.segments = segments.score(runner, samples, threshold);

  Scores gated = scores;
  if (std::ranges::any_of(
          gates, [](const Requirement& gate) { return !ScoreName(gate.metric).prefix.empty(); })) {
    // The config's test rows have been cleared already.
    std::ranges::move(rows.kind == HeldOut::Kind::given
                          ? test_scores(results, checked, runner, arguments.interval, notes)
                          : prefixed("test_", scores),
                      std::back_inserter(gated));
  }
  results.verdicts = judge(gates, gated);
  if (arguments.baseline) {
    results.comparison =
        compare_with_baseline({*arguments.baseline, arguments.metric, arguments.tolerance},
                              {runner, threshold, rows, checked}, arguments.device, notes);
    results.verdicts.push_back(results.comparison->verdict);
  }
  judge_warnings(arguments, notes, results.verdicts);

  if (arguments.junit) write_file(*arguments.junit, junit_xml("eval", results.verdicts));
  if (arguments.report) {
    write_file(*arguments.report,
               html_report({.model_name = weights.filename().string(),
                            .rows_name = (rows.is_test_share() ? "test rows of " : "rows of ") +
                                         source_name(rows.source),
                            .scores = scores,
                            .estimates = results.estimates,
                            .threshold = threshold,
                            .verdicts = results.verdicts,
                            .notes = notes,
                            .comparison = results.comparison,
                            .segments = results.segments,
                            .importances = results.importances.emplace(
                                importances_with_progress(runner, samples, console)),
                            .config = readable_json(write_spec(model.spec, SpecScope::model)),
                            .interval = arguments.interval},
                           runner, samples));
  }
  if (arguments.json) {
    console.result_json(results_json(results));
  } else {
    console.result(results_text(results, rows.is_test_share() ? "test row" : "row", console));
  }
  return conclude(results.verdicts, console);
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
  files.reads_for_scoring(arguments, spec, weights, rows.source);
  files.writes_results(arguments);
  files.check();
  return with_junit_errors(arguments, "eval",
                           [&] { return evaluate(arguments, spec, weights, rows, console); });
}

}  // namespace vnet::app
