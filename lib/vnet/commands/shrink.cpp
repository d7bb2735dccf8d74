#include "vnet/fit/shrink/shrink.hpp"

#include <fmt/format.h>

#include "vnet/commands/model_files.hpp"
#include "vnet/commands/result_json.hpp"
#include "vnet/fit/shrink/shrink_rows.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/report/layer_rows.hpp"
#include "vnet/report/markup.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/use/export/c_export.hpp"

namespace vnet::commands {
namespace {

struct Shrunk {
  const ModelData& model;
  CPrecision precision;
  CHeader header;
  std::size_t learning_rows;
  std::size_t held_out_rows;
  Scores before{}, after{};
};

Scores held_out_scores(const ModelData& model, const Rows& rows, const Device& device) {
  if (!rows) return {};
  return scores_of(Runner(model, device).evaluate(rows, model.threshold, model.reference()),
                   metrics_for(model.targets()));
}

Json shrunk_json(const Shrunk& shrunk, const Path& saved_as) {
  return {{"output", saved_as.string()},
          {"precision", c_precision_names(shrunk.precision)},
          {"bytes", shrunk.header.parameter_bytes},
          {"name_bytes", shrunk.header.name_bytes},
          {"stack_bytes", shrunk.header.stack_bytes},
          {"rows", shrunk.learning_rows},
          {"test_rows", shrunk.held_out_rows},
          {"metrics", scores_json(shrunk.after)},
          {"original_metrics", scores_json(shrunk.before)}};
}

std::string shrunk_text(const Shrunk& shrunk) {
  const ModelData& model = shrunk.model;
  std::string network = fmt::format(
      "One network of {} takes {} in {}, and {} of stack.\n",
      widths_text(outline_members(model.spec, model.preprocessing, *model.weights).front()),
      counted(shrunk.header.parameter_bytes, "byte"), c_precision_names(shrunk.precision),
      counted(shrunk.header.stack_bytes, "byte"));
  if (shrunk.held_out_rows == 0) return network;
  Grid grid{{"metric", "original", "shrunk"}};
  for (const auto& [name, value] : shrunk.after) {
    if (name != "loss")
      grid.push_back(
          {name, figure(find_score(shrunk.before, name).value_or(std::nan(""))), figure(value)});
  }
  return fmt::format("{}\nScored {} that neither model trained on\n\n{}", network,
                     counted(shrunk.held_out_rows, "row"), aligned(grid));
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

  const std::size_t threads = caller.device.usable_threads();
  const ShrinkRows rows =
      request.holds_out
          ? read_for_shrinking(source, run.spec().data, teacher, threads, caller.notes)
          : ShrinkRows{read_all_for_shrinking(source, teacher, threads, caller.notes), {}};
  if (!rows.held_out) {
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
      shrink(teacher, rows.learning, {{request.size, request.precision}, caller.device, show}));
  const ModelData& student = small.data();
  const Rows held_out =
      rows.held_out ? held_out_from_shrinking({source, run.spec().data}, student, threads) : Rows();
  const Shrunk shrunk{student,
                      request.precision,
                      c_header_of(student, "model", request.precision),
                      rows.learning.shape(0),
                      rows.held_out.size(),
                      held_out_scores(teacher, rows.held_out, caller.device),
                      held_out_scores(student, held_out, caller.device)};
  Scores gated = prefixed("test_", shrunk.after);
  gated.insert(gated.end(), shrunk.after.begin(), shrunk.after.end());
  run.conclude(judge(gates, gated));

  Path saved_as;
  if (request.output) {
    saved_as = run.passed() ? *request.output : rejected_path(*request.output);
    small.save(saved_as);
  }
  if (!caller.wants_text) return {.json = shrunk_json(shrunk, saved_as), .model = small};
  return {.text = shrunk_text(shrunk),
          .closing = request.output ? "\nWrote " + printable(saved_as.string()) + '\n' : "",
          .model = small};
}

}  // namespace

Result run_shrink(const ShrinkRequest& request, Caller& caller) {
  ModelRun run("shrink", request, caller);
  const Source source =
      run.source({Failure::usage, "there are no rows on which to distil the model",
                  "pass --data with the file that it was trained on"},
                 run.spec().data.train);
  if (source.is_pipe())
    throw Error(Failure::usage, "shrink reads the data several times, which a pipe does not allow",
                "save the data to a file first");
  run.files().writes(request.output, "--output", FileKind::model);
  if (request.output && (!request.require.empty() || request.strict))
    run.files().writes(rejected_path(*request.output), "a rejected model", FileKind::model);
  return run.perform([&] { return shrink_model(request, source, run, caller); });
}

}  // namespace vnet::commands
