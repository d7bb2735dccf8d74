#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <sstream>

#include "vnet/core/machine.hpp"
#include "vnet/model/file/model_file.hpp"
#include "vnet/model/model.hpp"
#include "vnet/model/objective/output_choice.hpp"
#include "vnet/model/objective/prediction.hpp"
#include "vnet/use/evaluate/held_out.hpp"
#include "vnet/use/explain/explanation.hpp"
#include "vnet/use/predict/prediction.hpp"
#include "vnet/use/predict/row_file.hpp"

#include "commands.hpp"
#include "file_uses.hpp"
#include "outcome.hpp"
#include "output_kinds.hpp"
#include "settings.hpp"

namespace vnet::app {
namespace {

bool may_be_a_terminal(const Path& output) {
  std::error_code ignored;
  return std::filesystem::is_character_file(output, ignored);
}

RowStyle::Format format_of(const Arguments& arguments) {
  if (arguments.json && !arguments.output) return RowStyle::Format::jsonl;
  const std::string extension = format_extension(arguments.output.value_or(""));
  const std::optional<RowStyle::Format> named = format_named_by(arguments.output.value_or(""));
  if (extension == ".parquet" && (arguments.format || arguments.keep_going))
    throw Error(Failure::usage, "--format and --keep-going are not for Parquet",
                "leave them out, or change the name of --output");
  if (extension == ".json" && !arguments.format)
    throw Error(Failure::usage, "--output cannot be one .json document",
                "end the name with .jsonl, for an object on each line");
  const RowStyle::Format format = arguments.format ? row_format_names.parse(*arguments.format)
                                                   : named.value_or(RowStyle::Format::csv);
  if (named && named != format)
    throw Error(Failure::usage,
                fmt::format("--format is {}, but the name of --output says {}",
                            row_format_names(format), extension),
                "leave --format out, or change the name");
  return format;
}

PredictionJob job_for(const Arguments& arguments, const Source& source, const Spec& spec,
                      const ModelData& model, bool to_terminal) {
  if (arguments.threshold) check_threshold_applies(model.targets(), "--threshold");

  return {.source = source,
          .data = data_spec_for(model, spec.data),
          .keep = arguments.keep,
          .bad_cells = arguments.bad_cells == "missing" ? BadCells::missing : BadCells::error,
          .style = {.rows = {.format = format_of(arguments),
                             .escape_formulas = !arguments.no_escape,
                             .escape_controls = to_terminal},
                    .probabilities = arguments.probabilities,
                    .threshold = arguments.threshold.value_or(model.threshold)},
          .interval = arguments.interval,
          .flags_unusual = arguments.flag_unusual,
          .has_derivatives = arguments.derivatives,
          .differentiated = arguments.explained,
          .has_hidden = arguments.hidden,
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
  files.writes(arguments.output, "--output", FileKind::table);
  files.check();

  // For a few rows, most of the time would go on page faults for the weights.
  std::error_code no_size;
  if (const auto bytes = std::filesystem::file_size(weights, no_size); !no_size)
    prepare_heap(2 * bytes);
  const ModelData model = load_for_predicting(weights);
  check_assignments(arguments, model.spec);
  const PredictionJob job = job_for(
      arguments, *source, spec, model,
      arguments.output ? may_be_a_terminal(*arguments.output) : console.output_is_terminal());
  std::optional<RowFile> file;
  if (arguments.output) file.emplace(*arguments.output, model.targets());
  std::stringstream held;  // --json is one object, so it cannot stream
  const auto write = [&](std::string_view text) {
    if (file) return file->write(text);
    if (!arguments.json) return console.write(text);
    held << text;
  };
  Json json = command(model, job, write);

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
    if (arguments.direction)
      job.direction = arguments.direction == "up" ? Direction::increasing : Direction::decreasing;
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
