#include "vnet/fit/shrink/shrink.hpp"

#include <fmt/format.h>

#include "vnet/commands/model_files.hpp"
#include "vnet/commands/result_json.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/report/layer_rows.hpp"
#include "vnet/report/markup.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/use/export/c_export.hpp"

namespace vnet::commands {
namespace {

Scores held_out_scores(const ModelData& model, const ShrinkRows& rows, const Device& device) {
  if (rows.held_out.shape(0) == 0) return {};
  return scores_of(
      Runner(model, device).evaluate(rows.held_out_for(model), model.threshold, model.reference()),
      metrics_for(model.targets()));
}

std::string network_text(const ModelData& student, const CHeader& header, CPrecision precision) {
  return fmt::format(
      "One network of {} takes {} in {}, and {} of stack.\n",
      widths_text(outline_members(student.spec, student.preprocessing, *student.weights).front()),
      counted(header.parameter_bytes, "byte"), c_precision_names(precision),
      counted(header.stack_bytes, "byte"));
}

std::string before_and_after_text(const Scores& before, const Scores& after, std::size_t rows) {
  if (rows == 0) return "";
  Grid grid{{"metric", "original", "shrunk"}};
  // Both are of the same rows and targets, so they have the same names.
  for (std::size_t i = 0; i < after.size(); ++i) {
    const auto& [name, value] = after[i];
    if (name != "loss") grid.push_back({name, figure(before.at(i).second), figure(value)});
  }
  return fmt::format("\nScored {} that neither model trained on\n\n{}", counted(rows, "row"),
                     aligned(grid));
}

Result shrink_model(const ShrinkRequest& request, const Source& source, ModelRun& run,
                    Caller& caller) {
  const Model original = run.load();
  const ModelData& teacher = original.data();
  require_shrinkable(teacher);
  const std::vector<Requirement> gates = run.held_out_gates({}, "test_");
  std::vector<Metric> all_are_reported;
  for (const Requirement& gate : gates)
    demand_gate(gate, teacher.targets(), teacher.spec.data, all_are_reported);

  const ShrinkRows rows = read_for_shrinking({source, run.spec().data}, teacher, request.holds_out,
                                             caller.device.usable_threads(), caller.notes);
  const std::size_t held_out = rows.held_out.shape(0);
  if (held_out == 0) {
    const std::string finding =
        "the data has too few rows with a target that are surely new to the model";
    const std::string remedy = "train with --set data.test=0.2, or add rows that it has not seen";
    if (!gates.empty())
      throw Error(Failure::usage, finding + ", so --require cannot be judged", remedy);
    if (request.holds_out)
      caller.notes.caveat({Topic::held_out_rows},
                          finding + ", so what shrinking loses is not known; " + remedy);
  }
  const auto show = [&](double share) { caller.progress({"shrinking", share}); };
  const Model small(
      shrink(teacher, rows.distilled, {{request.size, request.precision}, caller.device, show}));
  const ModelData& student = small.data();
  const Scores before = held_out_scores(teacher, rows, caller.device);
  const Scores after = held_out_scores(student, rows, caller.device);
  Scores gated = prefixed("test_", after);
  gated.insert(gated.end(), after.begin(), after.end());
  run.conclude(judge(gates, gated));

  Path saved_as;
  if (request.output) {
    saved_as = run.passed() ? *request.output : rejected_path(*request.output);
    small.save(saved_as);
  }
  const CHeader header = c_header_of(student, "model", request.precision);
  if (caller.wants_text) {
    return {.text = network_text(student, header, request.precision) +
                    before_and_after_text(before, after, held_out),
            .closing = request.output ? "\nWrote " + printable(saved_as.string()) + '\n' : "",
            .model = small};
  }
  return {.json = {{"output", saved_as.string()},
                   {"precision", c_precision_names(request.precision)},
                   {"bytes", header.parameter_bytes},
                   {"name_bytes", header.name_bytes},
                   {"stack_bytes", header.stack_bytes},
                   {"rows", rows.distilled.shape(0)},
                   {"test_rows", held_out},
                   {"metrics", scores_json(after)},
                   {"original_metrics", scores_json(before)}},
          .model = small};
}

}  // namespace

Result run_shrink(const ShrinkRequest& request, Caller& caller) {
  ModelRun run("shrink", request, caller);
  const Source source =
      run.source({Failure::usage, "there are no rows on which to distil the model",
                  "pass --data with the file that it was trained on"},
                 run.spec().data.train);
  run.files().writes(request.output, "--output", FileKind::model);
  if (request.output && (!request.require.empty() || request.strict))
    run.files().writes(rejected_path(*request.output), "a rejected model", FileKind::model);
  return run.perform([&] { return shrink_model(request, source, run, caller); });
}

}  // namespace vnet::commands
