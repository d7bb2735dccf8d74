#include <fmt/format.h>

#include "vnet/commands/breakdown.hpp"
#include "vnet/commands/result_json.hpp"
#include "vnet/commands/run.hpp"
#include "vnet/commands/settings.hpp"
#include "vnet/commands/stale_model.hpp"
#include "vnet/model/metrics/findings.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/objective/choice.hpp"
#include "vnet/report/report.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/spec/write_spec.hpp"
#include "vnet/use/evaluate/coverage.hpp"
#include "vnet/use/evaluate/held_out.hpp"

namespace vnet::commands {
namespace {

HeldOut rows_to_score(const EvalRequest& request, ModelRun& run) {
  using enum HeldOut::Kind;
  const DataSpec& data = run.spec().data;
  const Source source = run.source({Failure::usage, "there is no data to score",
                                    "pass --data FILE, or set data.test in the config"},
                                   data.test && !data.test.source ? data.train : data.test.source);
  const HeldOut::Kind kind = given_source(request) ? given
                             : data.test.source    ? test_file
                                                   : test_share;
  return {source, data, kind, request.interval.has_value()};
}

struct Evaluated {
  Evaluation evaluation;
  double threshold;
  std::size_t seen_rows;
  Estimates estimates{};
  std::vector<Segment> segments{};
  std::optional<Comparison> comparison{};
};

Json eval_json(const Evaluated& results) {
  Json json{{"rows", results.evaluation.rows()},
            {"seen_rows", results.seen_rows},
            {"metrics", scores_json(scores_in(results.estimates))}};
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
  return json;
}

std::string eval_text(const Evaluated& results, const char* row_noun) {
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
  return text;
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
        "general, or the rows differ from its training rows, which vnet drift shows; to fail "
        "the run on this, pass --require 'skill>0'");
  }
  for (const Requirement& gate : gates) {
    if (score_called(scores, ScoreName(gate.metric).base)) continue;
    notes.caveat({Topic::settings},
                 fmt::format("{} is undefined, since {}", gate.metric,
                             ScoreName(gate.metric).is_weighted() ? "the rows have no weights"
                             : ScoreName(gate.metric).metric() == Metric::kappa
                                 ? "the targets are not all whole numbers of up to 100"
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

// Gates with `test_` judge only the rows that are surely new to the model.
Scores test_scores(const Evaluated& results, const CheckedRows& all, Runner& runner,
                   std::optional<double> level, Notes& notes) {
  const Rows rows = all.overlap.only_new(all.rows);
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

std::vector<Requirement> checked_gates(const EvalRequest& request, const ModelRun& run,
                                       const ModelData& model) {
  const std::vector<Requirement> gates = run.held_out_gates(run.spec().require, "test_");
  std::vector<Metric> all_are_reported;
  for (const Requirement& gate : gates) {
    if (std::ranges::count(coverage_names(model.targets()), ScoreName(gate.metric).base) == 0) {
      demand_gate(gate, model.targets(), model.spec.data, all_are_reported);
    } else if (!request.interval) {
      throw Error(Failure::usage,
                  "the requirement " + quote(gate.rule) + " is about prediction intervals",
                  "give their level, as in --interval 0.9");
    }
  }
  return gates;
}

Baseline baseline_of(const EvalRequest& request) {
  if (request.baseline_model)
    return {*request.baseline_model, "in memory", request.metric, request.tolerance};
  const Path& file = request.baseline.value();
  return {Model::load(file), file.string(), request.metric, request.tolerance};
}

// A row that its own series' past has reached would be scored on a prediction that knows it.
void require_later_rows(const Rows& rows, const ModelData& model) {
  const OutputFrames frames(model.preprocessing);
  const std::size_t is_known =
      frames.input_of(0) - model.preprocessing.panel()->targets.front().known_before_frame();
  rows.for_each_chunk([&](const Chunk& chunk) {
    for (const std::uint32_t row : chunk.rows) {
      if (chunk.data->inputs(row, is_known) > 0 && std::isnan(chunk.data->naive(row, 0)))
        throw Error(Failure::usage,
                    fmt::format("row {} of the scored rows is not later than what --history and "
                                "the model know of its series",
                                chunk.data->facts[row].number + 1),
                    "end the history before the first row that is scored");
    }
  });
}

Result evaluate(const EvalRequest& request, const HeldOut& rows, ModelRun& run, Caller& caller) {
  ModelData model = run.load_even_unfinished(caller.notes);
  if (request.config && !request.weights && !request.model)
    require_model_of_config(request, run.spec(), model, run.weights());
  std::optional<History> history = run.history_for(model, caller);
  if (history) model = std::move(history->model);
  model.preprocessing.targets = with_costs(model.targets(), run.spec().threshold);
  model.preprocessing.targets.admits_unknown_labels = request.admits_unknown_labels;
  if (request.weight) model.spec.data.weight = request.weight;
  const std::vector<Requirement> gates = checked_gates(request, run, model);
  if (request.interval) std::ignore = conformal_quantiles(model, *request.interval);
  const double threshold = run.threshold_for(model);

  Notes& notes = caller.notes;
  Segments segments(request.by, data_spec_for(model, rows.reading));
  const CheckedRows checked =
      read_held_out(rows, model, caller.device.usable_threads(), notes, &segments);
  const Rows& samples = checked.rows;
  if (history) require_later_rows(samples, model);
  Runner runner(model, caller.device, notes.progress);
  Evaluated results{runner.evaluate(samples, threshold, model.reference()), threshold,
                    checked.overlap.count_seen(samples)};
  results.estimates = estimates_of(results.evaluation, samples, runner, request.interval);
  const Scores scores = scores_in(results.estimates);
  note_doubts(results.evaluation, gates, scores, notes);
  results.segments = segments.score(runner, samples, threshold);

  Scores gated = scores;
  if (std::ranges::any_of(
          gates, [](const Requirement& gate) { return !ScoreName(gate.metric).prefix.empty(); })) {
    // The config's test rows have been cleared already.
    std::ranges::move(rows.kind == HeldOut::Kind::given
                          ? test_scores(results, checked, runner, request.interval, notes)
                          : prefixed("test_", scores),
                      std::back_inserter(gated));
  }
  std::vector<Verdict> verdicts = judge(gates, gated);
  if (request.baseline || request.baseline_model) {
    results.comparison = compare_with_baseline(
        baseline_of(request), {runner, threshold, rows, checked}, caller.device, notes);
    verdicts.push_back(results.comparison->verdict);
  }
  run.conclude(std::move(verdicts));

  if (request.report) {
    write_file(*request.report,
               html_report({.model_name = run.model_name(),
                            .rows_name = (rows.is_test_share() ? "test rows of " : "rows of ") +
                                         source_name(rows.source),
                            .scores = scores,
                            .estimates = results.estimates,
                            .threshold = threshold,
                            .verdicts = run.verdicts(),
                            .notes = notes,
                            .comparison = results.comparison,
                            .segments = results.segments,
                            .importances = run.importances(runner, samples),
                            .config = readable_json(write_spec(model.spec, SpecScope::model)),
                            .interval = request.interval},
                           runner, samples));
  }
  if (!caller.wants_text) return {.json = eval_json(results)};
  return {.text = eval_text(results, rows.is_test_share() ? "test row" : "row")};
}

}  // namespace

Result run_eval(const EvalRequest& request, Caller& caller) {
  ModelRun run("eval", request, caller);
  run.require_within("--tolerance", request.tolerance, 0, 1e300, "a number of at least 0");
  const HeldOut rows = rows_to_score(request, run);
  if ((request.baseline || request.baseline_model) && rows.source.is_pipe()) {
    throw Error(Failure::usage,
                "--baseline reads the data once for each model, which a pipe does not allow",
                "save the data to a file first");
  }
  run.files().reads(request.baseline);
  return run.perform([&] { return evaluate(request, rows, run, caller); });
}

}  // namespace vnet::commands
