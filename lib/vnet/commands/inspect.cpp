#include <fmt/format.h>
#include <fmt/ranges.h>

#include "vnet/commands/result_json.hpp"
#include "vnet/commands/run.hpp"
#include "vnet/model/file/checkpoint.hpp"
#include "vnet/model/file/health_json.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/report/summary.hpp"
#include "vnet/spec/write_spec.hpp"
#include "vnet/use/explain/coefficients.hpp"

namespace vnet::commands {
namespace {

std::string shape_text(const auto& shape) { return fmt::format("({})", fmt::join(shape, ", ")); }

Json coefficients_json(const Coefficients& all) {
  Json json{{"outputs", all.outputs}, {"intercepts", all.intercepts}, {"terms", Json::array()}};
  for (const auto& [column, level, values] : all.terms)
    json["terms"].push_back(
        {{"column", column}, {"level", level ? Json(*level) : Json()}, {"values", values}});
  return json;
}

Grid coefficient_grid(const Coefficients& all) {
  Grid grid{{""}};
  for (const std::string& output : all.outputs) grid.back().push_back(quote(output));
  const auto add = [&](std::string name, std::span<const double> values) {
    grid.push_back({std::move(name)});
    for (const double value : values) grid.back().push_back(fmt::format("{:.6g}", value));
  };
  add("intercept", all.intercepts);
  for (const auto& [column, level, values] : all.terms)
    add(quote(column) + (!level           ? ""
                         : level->empty() ? " is missing"
                                          : " is " + quote(*level)),
        values);
  return grid;
}

Result describe_model(const ModelData& model, bool as_text) {
  const Targets& targets = model.targets();
  Members members = outline_members(model.spec, model.preprocessing, *model.weights);
  const std::optional<Coefficients> coefficients = coefficients_of(model);
  if (!as_text) {
    Json json{{"format", model.format}};
    json.update(model_json(model.spec, model.preprocessing, members));
    add_decision(json, targets, model.threshold);
    json["metrics"] = scores_json(model.metrics);
    if (coefficients) json["coefficients"] = coefficients_json(*coefficients);
    json["health"] = write_health(model.health);
    json["config"] = write_spec(model.spec, SpecScope::model);
    return {.json = std::move(json)};
  }

  std::string text =
      fmt::format("format    {}\nseed      {}\n{}target    {}: {}\n", model.format,
                  model.spec.seed.value_or(0), describe_features(model.preprocessing),
                  quote_list(targets.names()), task_names(model.spec.data.task.value_or(Task{})));
  if (!targets.classes.empty())
    text += fmt::format("classes   {}\n", quote_list(targets.classes, 30));
  if (targets.positive_class())
    text += fmt::format("positive  {}, from a probability of {:.4g}\n",
                        quote(targets.classes[targets.positive]), model.threshold);
  text += describe_layers(members);
  if (coefficients) text += "coefficients\n" + aligned(coefficient_grid(*coefficients));
  if (!model.health.empty()) text += "health\n" + aligned(health_grid(model.health));
  if (!model.metrics.empty()) text += "scores\n" + aligned(score_grid(model.metrics));
  Grid tensors;
  for (const auto& [name, parameter] : parameters_of(members))
    tensors.push_back({name, shape_text(parameter->shape())});
  return {.text = text + "tensors\n" + aligned(tensors, 2)};
}

// A checkpoint of an early release holds tensors, but no model.
Result describe_tensors(const Checkpoint& checkpoint, bool as_text) {
  const RunIdentity& run = checkpoint.identity;
  Json json{{"format", run.format}, {"seed", run.seed}, {"ensemble", checkpoint.members.size()}};
  Grid tensors;
  for (const auto& [name, tensor] : checkpoint.weights()) {
    json["tensors"][name] = TensorShape(tensor.shape().begin(), tensor.shape().end());
    tensors.push_back({name, shape_text(tensor.shape())});
  }
  if (!as_text) return {.json = std::move(json)};
  return {.text = fmt::format("format    {}\nseed      {}\ntensors\n{}", run.format, run.seed,
                              aligned(tensors, 2))};
}

Result describe_checkpoint(const Checkpoint& checkpoint, bool as_text) {
  std::uint64_t steps = 0;
  std::size_t epochs = 0;
  for (const Snapshot& member : checkpoint.members) {
    steps += member.state.step;
    epochs = std::max(epochs, member.state.history.size());
  }
  Result result = checkpoint.run ? describe_model(checkpoint.model(), as_text)
                                 : describe_tensors(checkpoint, as_text);
  if (as_text) {
    result.text.insert(
        0, fmt::format("checkpoint after {} and {}, of {}\n", counted(epochs, "epoch"),
                       counted(steps, "step"), counted(checkpoint.members.size(), "network")));
  } else {
    result.json["checkpoint"] = {{"steps", steps}, {"epochs", epochs}};
  }
  return result;
}

}  // namespace

Result run_inspect(const ModelRequest& request, Caller& caller) {
  ModelRun run("inspect", request, caller);
  return run.perform([&] {
    if (request.model) return describe_model(request.model->data(), caller.wants_text);
    const std::string path = run.weights().string();
    const TensorFile file = read_safetensors(path);
    return is_sealed(file, SealedKind::checkpoint)
               ? describe_checkpoint(decode_checkpoint(file, path), caller.wants_text)
               : describe_model(decode_model(file, path), caller.wants_text);
  });
}

}  // namespace vnet::commands
