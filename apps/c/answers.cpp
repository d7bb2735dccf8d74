// The commands that answer from a model's handle.

#include <fmt/format.h>

#include "vnet/commands/result_json.hpp"
#include "vnet/commands/settings.hpp"
#include "vnet/data/io/typed_cells.hpp"
#include "vnet/model/objective/output_choice.hpp"
#include "vnet/model/objective/prediction.hpp"
#include "vnet/use/evaluate/importance.hpp"
#include "vnet/use/explain/explanation.hpp"
#include "vnet/use/forecast/history.hpp"
#include "vnet/use/internals.hpp"

#include "boundary.hpp"
#include "commands.hpp"

namespace vnet::c {
namespace {

Source take_source(Arguments& arguments) {
  commands::BaseRequest request;
  take_data(arguments, request);
  if (const std::optional<Source> source = commands::given_source(request)) return *source;
  throw Error(Failure::usage, "there is no data to predict for",
              R"(pass a table as the input "data", or a path as that key)");
}

// Gives -1 if the model picks no class.
std::ptrdiff_t class_of(const ModelData& model, std::span<const double> prediction) {
  const std::optional<std::size_t> decided = decide(model.targets(), prediction, model.threshold);
  return decided ? static_cast<std::ptrdiff_t>(*decided) : -1;
}

// Each row has, output by output, a derivative by each feature. Those of no numbers have NaN.
void add_derivatives(const Inference::Answers& answers, const Preprocessing& preprocessing,
                     std::vector<double>& values) {
  const std::vector<std::size_t> places = differentiable_features(preprocessing);
  for (std::size_t row = 0; row < answers.predictions.shape(0); ++row) {
    for (const Predictions& of_output : answers.derivatives) {
      const std::size_t first = values.size();
      values.resize(first + preprocessing.features.size(), std::nan(""));
      for (std::size_t i = 0; i < places.size(); ++i) values[first + places[i]] = of_output(row, i);
    }
  }
}

}  // namespace

Outcome predict_arrays(Arguments& arguments, Caller& caller) {
  const vnet_model& handle = arguments.model();
  const ModelData& model = handle.model.data();
  const Source source = take_source(arguments);
  Inference::Extras extras;
  std::optional<double> level;
  std::optional<std::string> output;
  bool has_derivatives = false;
  arguments.take("interval", level);
  arguments.take("derivatives", has_derivatives);
  if (has_derivatives) arguments.take("class", output);
  arguments.take("hidden", extras.hidden);
  commands::ModelRequest request;
  take_history(arguments, request);
  arguments.finish();
  if (level) extras.band_factors = conformal_quantiles(model, *level);
  if (has_derivatives) extras.differentiated = differentiated_outputs(model.targets(), output);

  Outcome outcome;
  auto& arrays = outcome.arrays;
  arrays = {{"predictions", {model.targets().width()}}, {"classes", {1}}};
  if (level) arrays["bounds"] = {2 * extras.band_factors.size()};
  if (extras.hidden) arrays["hidden"] = {hidden_width(model)};
  if (has_derivatives)
    arrays["derivatives"] = {extras.differentiated.size() * model.preprocessing.features.size()};
  const auto append = [&](const char* name, const auto& more) {
    std::vector<double>& values = arrays.at(name).values;
    values.insert(values.end(), more.begin(), more.end());
  };
  const auto take = [&](const Inference::Answers& answers) {
    append("predictions", answers.predictions.storage());
    std::vector<double>& classes = arrays.at("classes").values;
    for (std::size_t row = 0; row < answers.predictions.shape(0); ++row)
      classes.push_back(static_cast<double>(class_of(model, answers.of(row))));
    for (const auto& [low, high] : answers.intervals) append("bounds", std::array{low, high});
    if (extras.hidden) append("hidden", answers.hidden.storage());
    if (has_derivatives)
      add_derivatives(answers, model.preprocessing, arrays.at("derivatives").values);
  };
  const auto answer_by = [&](Inference& inference) {
    inference.answer_all(source, extras, take, caller.notes, caller.device.threads);
  };
  if (const std::optional<Source> newer = commands::history_source(request)) {
    const History history = take_in_history(model, *newer, model.spec.data,
                                            caller.device.usable_threads(), caller.notes);
    Inference updated(history.model);
    answer_by(updated);
  } else {
    answer_by(handle.inference);
  }
  return outcome;
}

extern "C" vnet_status vnet_predict(const vnet_model* model, const vnet_table* table,
                                    size_t threads, double* outputs, size_t output_count,
                                    ptrdiff_t* classes, vnet_result** findings) {
  if (findings != nullptr) *findings = nullptr;
  return guarded([&] {
    const ModelData& data = required(model, "model")->model.data();
    const DataColumns& columns = required(table, "table")->columns;
    const std::size_t rows = columns.empty() ? 0 : length_of(columns.front());
    if (output_count != rows * data.targets().width())
      throw Error(Failure::usage,
                  fmt::format("output_count is {}, but there are {} with {} each", output_count,
                              counted(rows, "row"), counted(data.targets().width(), "output")),
                  "pass room for their product");
    auto next = span_of(outputs, output_count, "outputs").begin();
    const auto take = [&](const Inference::Answers& answers) {
      next = std::ranges::copy(answers.predictions.storage(), next).out;
      for (std::size_t row = 0; classes != nullptr && row < answers.predictions.shape(0); ++row)
        *classes++ = class_of(data, answers.of(row));
    };
    Notes notes;
    model->inference.answer_all({.file = {}, .columns = &columns}, {}, take, notes, threads);
    if (findings != nullptr && !notes.all().empty()) *findings = new vnet_result({}, notes);
  });
}

Outcome explain_arrays(Arguments& arguments, Caller& caller) {
  const vnet_model& handle = arguments.model();
  const ModelData& model = handle.model.data();
  const Source source = take_source(arguments);
  Source background;
  ExplainOptions options;
  arguments.take("background", background.columns);
  arguments.take("background", background.file);
  arguments.take("class", options.output);
  arguments.take("samples", options.samples);
  arguments.finish();

  const bool has_background = background.columns != nullptr || !background.file.empty();
  ExplainerPool pool(handle.inference, has_background ? std::optional(background) : std::nullopt,
                     model.spec.data, options, caller.notes, caller.device.threads);
  ScoringReader reader(source, handle.inference.encoder(), model.spec.data, {}, caller.notes);
  const Table table = reader.read_all(caller.device.usable_threads(), caller.notes);
  reader.encoder().find_unusual(table).report(table.source, model.preprocessing, caller.notes);

  Outcome outcome;
  outcome.json["unit"] =
      unit_of(model.targets(), explained_output(model.targets(), options.output));
  auto& arrays = outcome.arrays;
  arrays["effects"] = {input_columns(model.preprocessing.features).size()};
  const auto take = [&](std::size_t first, std::span<const Explanation> explanations) {
    for (const Explanation& one : explanations) {
      arrays["explained"].values.push_back(static_cast<double>(one.index));
      arrays["base"].values.push_back(one.base);
      arrays["output"].values.push_back(one.output);
      std::ranges::copy(one.effects, std::back_inserter(arrays["effects"].values));
    }
    caller.progress({"explaining", static_cast<double>(first) / static_cast<double>(table.rows)});
  };
  pool.explain(subjects_of(table, reader.encoder()), take);
  return outcome;
}

Outcome measure_importances(Arguments& arguments, Caller& caller) {
  const vnet_model& handle = arguments.model();
  arguments.finish();
  if (!handle.importance_rows)
    throw Error(Failure::usage, "only a model that comes from train has rows for importances",
                "run eval with a report, whose result lists them");
  Runner runner(handle.model.data(), caller.device);
  const auto show = [&](double share) { caller.progress({"importances", share}); };
  Outcome outcome;
  commands::add_importances(
      outcome.json, permutation_importances(runner, handle.importance_rows, show).by_column);
  return outcome;
}

Outcome describe_model(Arguments& arguments, Caller& /*caller*/) {
  const ModelData& model = arguments.model().model.data();
  arguments.finish();
  const Targets& targets = model.targets();
  std::vector<std::string> names;
  std::vector<std::string> sources;
  std::vector<std::string> columns;
  std::vector<std::string> kinds;
  bool has_names = false;
  for (const Feature& feature : model.preprocessing.features) {
    names.push_back(feature.name);
    sources.push_back(feature.source_name());
    columns.push_back(feature.column_name());
    kinds.push_back(column_kind_names(feature.column_kind()));
    has_names = has_names || feature.source_name() != std::to_string(feature.position + 1);
  }
  Outcome outcome;
  outcome.json = {{"features", names},
                  {"sources", sources},
                  {"columns", columns},
                  {"kinds", kinds},
                  {"task", task_names(targets.task())},
                  {"has_names", has_names},
                  {"targets", targets.names()},
                  {"outputs", targets.output_names()},
                  {"classes", targets.classes},
                  {"label_type", label_type_names(targets.label_type())}};
  commands::add_decision(outcome.json, targets, model.threshold);
  return outcome;
}

Outcome find_classes(Arguments& arguments, Caller& /*caller*/) {
  const Targets& targets = arguments.model().model.data().targets();
  std::vector<std::string> labels;
  arguments.take("labels", labels);
  arguments.finish();
  Outcome outcome;
  Json& indices = outcome.json["indices"] = Json::array();
  for (const std::string& label : labels) indices.push_back(find_class(targets, label, "labels"));
  return outcome;
}

}  // namespace vnet::c
