#include <fmt/format.h>

#include <sstream>

#include "vnet/commands/run.hpp"
#include "vnet/commands/settings.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/model/objective/output_choice.hpp"
#include "vnet/report/forecast_report.hpp"
#include "vnet/use/evaluate/held_out.hpp"
#include "vnet/use/explain/explanation.hpp"
#include "vnet/use/predict/row_file.hpp"

namespace vnet::commands {
namespace {

bool may_be_a_terminal(const Path& output) {
  std::error_code ignored;
  return std::filesystem::is_character_file(output, ignored);
}

RowStyle::Format format_of(const RowsRequest& request) {
  const std::string extension = format_extension(request.output.value_or(""));
  const std::optional<RowStyle::Format> named = format_named_by(request.output.value_or(""));
  if (extension == ".parquet" && (request.format || request.keep_going))
    throw Error(Failure::usage, "--format and --keep-going are not for Parquet",
                "leave them out, or change the name of --output");
  if (extension == ".json" && !request.format)
    throw Error(Failure::usage, "--output cannot be one .json document",
                "end the name with .jsonl, for an object on each line");
  const RowStyle::Format format = request.format.value_or(named.value_or(RowStyle::Format::csv));
  if (named && named != format)
    throw Error(Failure::usage,
                fmt::format("--format is {}, but the name of --output says {}",
                            row_format_names(format), extension),
                "leave --format out, or change the name");
  return format;
}

// A row may have thousands of keys, which an ordered parser would compare each with each.
Json parse_row(const std::string& line) {
  using Unordered = nlohmann::json;
  std::vector<std::string> keys;
  const Unordered values =
      Unordered::parse(line, [&](int depth, Unordered::parse_event_t event, Unordered& read) {
        if (depth == 1 && event == Unordered::parse_event_t::key) keys.push_back(read);
        return true;
      });
  Json row = Json::object();
  for (const std::string& key : keys) append_key(row, key, values[key]);
  return row;
}

// It is 0.9 if the model has the calibration rows for that.
std::optional<double> level_for_a_chart(const ModelData& model) {
  constexpr double level = 0.9;
  const bool is_supported =
      model.intervals && static_cast<double>(model.intervals->highest_rank()) >=
                             level * static_cast<double>(model.intervals->calibration_rows() + 1);
  return is_supported ? std::optional(level) : std::nullopt;
}

using Write = std::function<void(std::string_view)>;

// Writes its lines, and returns what the JSON says apart from them.
using RowCommand =
    std::function<Json(const ModelData&, PredictionJob, const Write&, const History*)>;

Source rows_to_answer(ModelRun& run) {
  return run.source({Failure::usage, "there is no data to predict for",
                     "pass --data FILE, or --data - for standard input"});
}

// If JSON is wanted and no file is named, the lines are listed under `key`.
Result answer_rows(const RowsRequest& request, ModelRun& run, const Source& source, Caller& caller,
                   const char* key, const RowCommand& command) {
  run.files().writes(request.output, "--output", FileKind::table);
  return run.perform([&]() -> Result {
    std::error_code no_size;
    if (const auto bytes = std::filesystem::file_size(run.weights(), no_size); !no_size)
      caller.expect_model(bytes);
    const Model loaded = run.load(Record::skipped);
    const std::optional<History> history = run.history_for(loaded.data(), caller);
    const ModelData& model = history ? history->model : loaded.data();
    const bool is_listed = !caller.wants_text && !request.output;
    const RowStyle style{.format = is_listed ? RowStyle::Format::jsonl : format_of(request),
                         .escape_formulas = !request.no_escape,
                         .escape_controls = request.output ? may_be_a_terminal(*request.output)
                                                           : caller.is_terminal};
    PredictionJob job{.source = source,
                      .data = data_spec_for(model, run.spec().data),
                      .keep = request.keep,
                      .bad_cells = request.bad_cells,
                      .style = {style, request.probabilities, run.threshold_for(model)},
                      .keeps_going = request.keep_going};

    std::optional<RowFile> file;
    if (request.output) file.emplace(*request.output, model.targets());
    std::stringstream listed;
    const auto write = [&](std::string_view text) {
      if (file) return file->write(text);
      if (!is_listed) return caller.write_rows(text);
      constexpr double growth = 8;  // The lines become JSON, and then text again.
      listed << text;
      require_memory(growth * static_cast<double>(listed.view().size()),
                     "listing the rows without --output");
    };
    Json json = command(model, std::move(job), write, history ? &*history : nullptr);
    run.judge_warnings();
    if (file && run.passed()) file->commit();
    if (caller.wants_text) return {};
    if (request.output) json["output"] = request.output->string();
    if (is_listed) json[key] = Json::array();
    for (std::string line; getline(listed, line);) json[key].push_back(parse_row(line));
    return {.json = std::move(json)};
  });
}

}  // namespace

Result run_predict(const PredictRequest& request, Caller& caller) {
  const auto command = [&](const ModelData& model, PredictionJob job, const Write& write,
                           const History*) {
    job.interval = request.interval;
    job.flags_unusual = request.flag_unusual;
    job.has_derivatives = request.derivatives;
    job.differentiated = request.output_name;
    job.has_hidden = request.hidden;
    return Json{{"rows", predict(model, job, caller.device, write, caller.notes)}};
  };
  ModelRun run("predict", request, caller);
  return answer_rows(request, run, rows_to_answer(run), caller, "predictions", command);
}

Result run_forecast(const ForecastRequest& request, Caller& caller) {
  ModelRun run("forecast", request, caller);
  const std::optional<Source> future = given_source(request);
  run.files().reads_source(future);
  if (request.horizon)
    run.require_within("--horizon", static_cast<double>(*request.horizon), 1, 1e5,
                       "a count from 1 to 100000");
  const auto command = [&](const ModelData& model, const PredictionJob& rows, const Write& write,
                           const History* history) {
    std::ignore = panel_of(model, "vnet forecast");
    const FutureRows rows_to_come(
        model.preprocessing, {request.horizon, future, rows.data, caller.device.usable_threads()},
        caller.notes);
    ForecastReport report(model, rows_to_come.steps(), history);
    ForecastJob job{rows_to_come, rows.style, request.interval, request.interval.has_value(),
                    write};
    if (request.report) {
      job.keep = std::bind_front(&ForecastReport::add, &report);
      if (!job.level) job.level = level_for_a_chart(model);
    }
    const std::size_t count = forecast(model, job, caller.device, caller.notes);
    if (request.report)
      write_file(*request.report, report.page(run.model_name(), job.level, caller.notes));
    return Json{{"rows", count}, {"horizon", rows_to_come.steps().size()}};
  };
  return answer_rows(request, run, {}, caller, "predictions", command);
}

Result run_explain(const ExplainRequest& request, Caller& caller) {
  const auto command = [&](const ModelData& model, PredictionJob rows, const Write& write,
                           const History*) {
    ExplanationJob job{.rows = std::move(rows),
                       .options = {.output = request.output_name},
                       .top = request.top,
                       .direction = request.direction,
                       .is_summary = request.summary};
    job.options.samples = request.samples.value_or(job.options.samples);
    if (request.background) job.background = Source{*request.background};
    const std::string unit =
        unit_of(model.targets(), explained_output(model.targets(), request.output_name));
    caller.notes.notice({Topic::output}, "the effects are in this unit: " + unit);
    return Json{{"rows", explain(model, job, caller.device, write, caller.notes)}, {"unit", unit}};
  };
  ModelRun run("explain", request, caller);
  run.files().reads(request.background);
  return answer_rows(request, run, rows_to_answer(run), caller,
                     request.summary ? "summary" : "explanations", command);
}

}  // namespace vnet::commands
