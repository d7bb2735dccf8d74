// The library's commands, with the keys that stand for their flags.

#include "commands.hpp"

#include "vnet/commands/commands.hpp"
#include "vnet/core/random.hpp"
#include "vnet/fit/finish/finish.hpp"
#include "vnet/spec/config.hpp"

namespace vnet::c {
namespace {

void take_gates(Arguments& arguments, commands::BaseRequest& to) {
  arguments.take("require", to.require);
  arguments.take("strict", to.strict);
}

void take_keys(Arguments& arguments, commands::ConfigRequest& to) {
  if (const Json* const config = arguments.find("config"); config && !config->is_string()) {
    to.config_json = compact_json(*config);
  } else {
    arguments.take("config", to.config);
  }
  take_data(arguments, to);
  take_gates(arguments, to);
  arguments.take("set", to.set);
  arguments.take("target", to.target);
  arguments.take("ignore", to.ignore);
  arguments.take("text", to.text);
  arguments.take("task", to.task);
  arguments.take("fast", to.fast);
}

void take_keys(Arguments& arguments, commands::CvRequest& to) {
  take_keys(arguments, static_cast<commands::ConfigRequest&>(to));
  arguments.take("folds", to.folds);
}

void take_keys(Arguments& arguments, commands::TrainRequest& to) {
  take_keys(arguments, static_cast<commands::ConfigRequest&>(to));
  arguments.take("validation", to.validation_columns);
  arguments.take("time_budget", to.time_budget);
  arguments.take("report", to.report);
  to.saves_model = false;
  if (to.fast && to.time_budget)
    throw Error(Failure::usage, "fast and time_budget exclude each other", "give one of them");
}

void take_keys(Arguments& arguments, commands::ModelRequest& to) {
  to.model = arguments.model().model;
}

// Takes what all commands have that put rows through a model.
void take_scoring(Arguments& arguments, commands::ModelRequest& to) {
  take_keys(arguments, to);
  take_data(arguments, to);
  take_gates(arguments, to);
  arguments.take("set", to.set);
}

void take_keys(Arguments& arguments, commands::ForecastRequest& to) {
  take_scoring(arguments, to);
  take_history(arguments, to);
  arguments.take("horizon", to.horizon);
  arguments.take("interval", to.interval);
  arguments.take("report", to.report);
}

void take_keys(Arguments& arguments, commands::EvalRequest& to) {
  take_scoring(arguments, to);
  take_history(arguments, to);
  arguments.take("weight", to.weight);
  arguments.take("threshold", to.threshold);
  arguments.take("interval", to.interval);
  arguments.take("by", to.by);
  arguments.take("unknown_labels", to.admits_unknown_labels, Names<bool, 2>{{"error", "wrong"}});
  arguments.take("baseline", to.baseline);
  arguments.take("baseline", to.baseline_model);
  arguments.take("metric", to.metric);
  arguments.take("tolerance", to.tolerance);
  arguments.take("report", to.report);
  arguments.take("junit", to.junit);
  if ((to.metric || to.tolerance != 0) && !to.baseline && !to.baseline_model)
    throw Error(Failure::usage, "metric and tolerance are about a baseline", "pass one");
}

void take_keys(Arguments& arguments, commands::DriftRequest& to) {
  take_scoring(arguments, to);
  arguments.take("ignore", to.ignore);
  arguments.take("report", to.report);
  arguments.take("junit", to.junit);
}

void take_keys(Arguments& arguments, commands::ShrinkRequest& to) {
  take_scoring(arguments, to);
  arguments.take("size", to.size);
  arguments.take("precision", to.precision, c_precision_names);
  arguments.take("holds_out", to.holds_out);
}

void take_keys(Arguments& arguments, commands::ExportRequest& to) {
  take_keys(arguments, static_cast<commands::ModelRequest&>(to));
  arguments.take("output", to.output);
  arguments.take("interval", to.interval);
  arguments.take("precision", to.precision, c_precision_names);
  arguments.take("name", to.name);
}

Rows sample_for_importances(const Trained& trained) {
  constexpr std::size_t most_rows = 500;
  const PreparedRows& all = trained.prepared->rows;
  auto [data, rows] = (all.validation ? all.validation : all.train)->sample();
  if (rows.size() > most_rows) {
    Random(derive_seed(trained.spec.training.seed, SeedUse::importance, 1)).shuffle(rows);
    rows.resize(most_rows);
  }
  const auto copy = std::make_shared<Dataset>(data->with_rows(rows.size()));
  std::vector<std::byte> record(data->record_bytes());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    data->read_record(rows[i], record.data());
    copy->write_record(i, record.data());
  }
  return {copy, all_rows(rows.size())};
}

// Has a row for every row of the training table, with NaN where no fold held it out.
Matrix out_of_fold_of(const Trained& trained) {
  const std::size_t width = trained.model.data().targets().width();
  Matrix all{width, std::vector(trained.prepared->file_rows * width, std::nan(""))};
  if (!trained.out_of_fold) return all;
  for (const auto& [number, prediction] : trained.out_of_fold->rows())
    std::ranges::copy(prediction, &all.values[number * width]);
  return all;
}

Outcome outcome_of(commands::Result result) {
  Outcome outcome{.verdicts = std::move(result.verdicts), .model = std::move(result.model)};
  outcome.json = std::move(result.json);
  if (!result.trained) return outcome;
  const Trained& trained = *result.trained;
  outcome.arrays["out_of_fold"] = out_of_fold_of(trained);
  outcome.importance_rows = sample_for_importances(trained);
  // A threshold's goal that is not met has given a warning, and is no gate of the caller's.
  if (trained.unmet_goal)
    outcome.verdicts.erase(outcome.verdicts.begin() + std::ssize(trained.spec.require));
  return outcome;
}

template <class Request>
Outcome run_with(commands::Result (*command)(const Request&, Caller&), Arguments& arguments,
                 Caller& caller) {
  Request request;
  take_keys(arguments, request);
  arguments.take("backend", caller.device.backend, commands::backend_names);
  arguments.finish();
  return outcome_of(command(request, caller));
}

template <auto command>
Outcome library_command(Arguments& arguments, Caller& caller) {
  return run_with(command, arguments, caller);
}

Outcome read_config(Arguments& arguments, Caller& /*caller*/) {
  Path file;
  arguments.take("config", file);
  arguments.finish();
  Outcome outcome;
  outcome.json["config"] = Config::load(file).document();
  return outcome;
}

constexpr auto all_commands = std::to_array<std::pair<std::string_view, Command>>({
    {"check", library_command<commands::run_check>},
    {"train", library_command<commands::run_train>},
    {"cv", library_command<commands::run_cv>},
    {"eval", library_command<commands::run_eval>},
    {"forecast", library_command<commands::run_forecast>},
    {"drift", library_command<commands::run_drift>},
    {"shrink", library_command<commands::run_shrink>},
    {"export", library_command<commands::run_export>},
    {"inspect", library_command<commands::run_inspect>},
    {"predict", predict_arrays},
    {"explain", explain_arrays},
    {"importances", measure_importances},
    {"describe", describe_model},
    {"find_classes", find_classes},
    {"read_config", read_config},
});

}  // namespace

void take_data(Arguments& arguments, commands::BaseRequest& request) {
  arguments.take("data", request.columns);
  arguments.take("data", request.data);
  arguments.take("labels", request.labels);
}

void take_history(Arguments& arguments, commands::ModelRequest& request) {
  arguments.take("history", request.history_columns);
  arguments.take("history", request.history);
}

Command command_called(std::string_view name) {
  std::vector<std::string> names;
  for (const auto& [known, command] : all_commands) {
    if (known == name) return command;
    names.emplace_back(known);
  }
  throw Error(Failure::usage, quote(name) + " is not a command", suggest(name, names));
}

}  // namespace vnet::c
