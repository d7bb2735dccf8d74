#include "vnet/fit/shrink/shrink.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "vnet/core/text.hpp"
#include "vnet/fit/shrink/shrink_rows.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/model.hpp"
#include "vnet/report/junit.hpp"
#include "vnet/report/layer_rows.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/use/export/c_export.hpp"

#include "commands.hpp"
#include "file_uses.hpp"
#include "model_files.hpp"
#include "outcome.hpp"
#include "settings.hpp"

namespace vnet::app {
namespace {

struct Shrunk {
  ModelData model;
  CPrecision precision;
  CHeader header;
  std::size_t learning_rows;
  std::size_t held_out_rows;
  Scores before{}, after{};
  std::vector<Verdict> verdicts{};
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
          {"original_metrics", scores_json(shrunk.before)},
          {"requirements", verdicts_json(shrunk.verdicts)}};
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

int shrink_model(const Arguments& arguments, const Spec& spec, const Path& weights,
                 const Source& source, const Path& rejected, Console& console) {
  arguments.device.check();
  const ModelData teacher = Model::load(weights).data();
  check_assignments(arguments, teacher.spec);
  require_shrinkable(teacher);
  const std::vector<Requirement> gates = held_out_gates(arguments, {}, "test_", "shrink");
  std::vector<Metric> all_are_reported;
  for (const Requirement& gate : gates)
    demand_gate(gate, teacher.targets(), teacher.spec.data, all_are_reported);

  Notes& notes = console.notes();
  const ShrinkRows rows =
      read_for_shrinking(source, spec.data, teacher, arguments.device.usable_threads(), notes);
  if (!rows.held_out) {
    const std::string finding =
        "the data has too few rows with a target that are surely new to the model";
    const std::string remedy = "train with --set data.test=0.2, or add rows that it has not seen";
    if (!gates.empty())
      throw Error(Failure::usage, finding + ", so --require cannot be judged", remedy);
    notes.caveat({Topic::held_out_rows},
                 finding + ", so what shrinking loses is not known; " + remedy);
  }
  const CPrecision precision = c_precision_names.parse(arguments.precision.value_or("int8"));
  const auto show = [&](double share) {
    if (console.shows_live_line())
      console.live_line(fmt::format("shrinking: {:.0f}%", 100 * share));
  };
  const ModelData model =
      shrink(teacher, rows.learning, {{arguments.size, precision}, arguments.device, show});

  const Rows held_out = rows.held_out ? held_out_from_shrinking({source, spec.data}, model,
                                                                arguments.device.usable_threads())
                                      : Rows();

  Shrunk shrunk{model,
                precision,
                c_header_of(model, "model", precision),
                rows.learning.shape(0),
                rows.held_out.size(),
                held_out_scores(teacher, rows.held_out, arguments.device),
                held_out_scores(model, held_out, arguments.device)};
  Scores gated = prefixed("test_", shrunk.after);
  gated.insert(gated.end(), shrunk.after.begin(), shrunk.after.end());
  shrunk.verdicts = judge(gates, gated);
  judge_warnings(arguments, notes, shrunk.verdicts);

  const Path saved_as = all_passed(shrunk.verdicts) ? Path(arguments.output.value()) : rejected;
  Model(model).save(saved_as);
  if (arguments.junit) write_file(*arguments.junit, junit_xml("shrink", shrunk.verdicts));
  if (arguments.json) {
    console.result_json(shrunk_json(shrunk, saved_as));
  } else {
    console.result(shrunk_text(shrunk) + caveats_text(console) +
                   verdicts_text(shrunk.verdicts, console) + "\nWrote " +
                   printable(saved_as.string()) + '\n');
  }
  return conclude(shrunk.verdicts, console);
}

}  // namespace

int run_shrink(const Arguments& arguments, Console& console) {
  const Spec spec = scoring_spec(arguments);
  const Path weights = weights_path(arguments, spec);
  const std::optional<Source> given = given_source(arguments);
  const std::optional<Source> source = given ? given : spec.data.train;
  if (!source)
    throw Error(Failure::usage, "there are no rows on which to imitate the model",
                "pass --data with the file that it was trained on");
  if (source->is_pipe())
    throw Error(Failure::usage, "shrink reads the data several times, which a pipe does not allow",
                "save the data to a file first");
  const Path output = arguments.output.value();
  const Path rejected = rejected_path(output);
  FileUses files;
  files.reads_for_scoring(arguments, spec, weights, *source);
  files.writes(output, "--output", FileKind::model);
  if (!arguments.require.empty() || arguments.strict)
    files.writes(rejected, "a rejected model", FileKind::model);
  files.writes_results(arguments);
  files.check();
  return with_junit_errors(arguments, "shrink", [&] {
    return shrink_model(arguments, spec, weights, *source, rejected, console);
  });
}

}  // namespace vnet::app
