#include <nlohmann/json.hpp>

#include <sstream>

#include "vnet/core/machine.hpp"
#include "vnet/model/model.hpp"
#include "vnet/model/objective/prediction.hpp"
#include "vnet/use/evaluate/held_out.hpp"
#include "vnet/use/explain/explanation.hpp"
#include "vnet/use/predict/prediction.hpp"

#include "commands.hpp"
#include "file_uses.hpp"
#include "outcome.hpp"
#include "settings.hpp"

namespace vnet::app {
namespace {

bool may_be_a_terminal(const Path& output) {
  std::error_code ignored;
  return std::filesystem::is_character_file(output, ignored);
}

PredictionJob job_for(const Arguments& arguments, const Source& source, const Spec& spec,
                      const ModelData& model, bool to_terminal) {
  if (arguments.threshold) check_threshold_applies(model.targets(), "--threshold");
  const bool jsonl = arguments.format == "jsonl" || (arguments.json && !arguments.output);
  return {.source = source,
          .data = data_spec_for(model, spec.data),
          .keep = arguments.keep,
          .bad_cells = arguments.bad_cells == "missing" ? BadCells::missing : BadCells::error,
          .style = {.rows = {.format = jsonl ? RowStyle::Format::jsonl : RowStyle::Format::csv,
                             .escape_formulas = !arguments.no_escape,
                             .escape_controls = to_terminal},
                    .probabilities = arguments.probabilities,
                    .threshold = arguments.threshold.value_or(model.threshold)},
          .interval = arguments.interval,
          .flags_unusual = arguments.flag_unusual,
          .keeps_going = arguments.keep_going};
}

using Write = std::function<void(std::string_view)>;

// Writes its lines, and returns what --json says apart from them.
using RowCommand = std::function<Json(const ModelData&, const PredictionJob&, const Write&)>;

// With --json and no --output, the lines are listed under `key`.
int write_rows(const Arguments& arguments, Console& console, const char* key,
               const RowCommand& command) {
  const Spec spec = scoring_spec(arguments);
  const Path weights = weights_path(arguments, spec);
  const std::optional<Source> source = given_source(arguments);
  if (!source)
    throw Error(Failure::usage, "there is no data to predict for",
                "pass --data FILE, or --data - for standard input");
  FileUses files;
  files.reads_for_scoring(arguments, spec, weights, *source);
  files.reads(arguments.background);
  files.writes(arguments.output, "--output");
  files.check();

  // For a few rows, most of the time would go on page faults for the weights.
  std::error_code no_size;
  if (const auto bytes = std::filesystem::file_size(weights, no_size); !no_size)
    prepare_heap(2 * bytes);
  const Model model = Model::load(weights);
  const PredictionJob job = job_for(
      arguments, *source, spec, model.data(),
      arguments.output ? may_be_a_terminal(*arguments.output) : console.output_is_terminal());
  std::optional<AtomicFile> file;
  if (arguments.output) file.emplace(*arguments.output);
  std::stringstream held;  // --json is one object, so it cannot stream
  const auto write = [&](std::string_view text) {
    if (file) return file->write(text);
    if (!arguments.json) return console.write(text);
    held << text;
  };
  Json json = command(model.data(), job, write);

  std::vector<Verdict> verdicts;
  judge_warnings(arguments, console.notes(), verdicts);
  if (file && all_passed(verdicts)) file->commit();
  if (arguments.json) {
    if (arguments.output) json["output"] = *arguments.output;
    if (!arguments.output) json[key] = Json::array();
    for (std::string line; getline(held, line);) json[key].push_back(Json::parse(line));
    console.result_json(std::move(json));
  }
  return conclude(verdicts, console);
}

}  // namespace

int run_predict(const Arguments& arguments, Console& console) {
  return write_rows(
      arguments, console, "predictions",
      [&](const ModelData& model, const PredictionJob& job, const Write& write) {
        return Json{{"rows", predict(model, job, arguments.device, write, console.notes())}};
      });
}

int run_explain(const Arguments& arguments, Console& console) {
  const auto command = [&](const ModelData& model, const PredictionJob& rows, const Write& write) {
    ExplanationJob job{.rows = rows,
                       .options = {.output = arguments.explained},
                       .top = arguments.top,
                       .is_summary = arguments.summary};
    job.options.samples = arguments.samples.value_or(job.options.samples);
    if (arguments.background) job.background = Source{*arguments.background};
    const std::string unit =
        unit_of(model.targets(), explained_output(model.targets(), arguments.explained));
    console.notes().notice({Topic::output}, "the effects are in this unit: " + unit);
    return Json{{"rows", explain(model, job, arguments.device, write, console.notes())},
                {"unit", unit}};
  };
  return write_rows(arguments, console, arguments.summary ? "summary" : "explanations", command);
}

}  // namespace vnet::app
