#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "vnet/model/file/checkpoint.hpp"
#include "vnet/model/file/model_file.hpp"
#include "vnet/model/file/sealed.hpp"
#include "vnet/model/model.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/spec/write_spec.hpp"

#include "commands.hpp"
#include "summary.hpp"

namespace vnet::app {

namespace {

// What a checkpoint has beyond a model, or in place of one.
struct Stand {
  Json json = Json::object();
  std::string text;
};

Stand stand_of(const Checkpoint& checkpoint) {
  std::uint64_t steps = 0;
  std::size_t epochs = 0;
  for (const Snapshot& member : checkpoint.members) {
    steps += member.state.step;
    epochs = std::max(epochs, member.state.history.size());
  }
  return {{{"checkpoint", {{"steps", steps}, {"epochs", epochs}}}},
          fmt::format("checkpoint after {} and {}, of {}\n", counted(epochs, "epoch"),
                      counted(steps, "step"), counted(checkpoint.members.size(), "network"))};
}

// For a checkpoint that holds no model.
void show_tensors(const Checkpoint& checkpoint, const Arguments& arguments, Console& console) {
  auto [json, text] = stand_of(checkpoint);
  json.update({{"format", checkpoint.identity.format},
               {"seed", checkpoint.identity.seed},
               {"ensemble", checkpoint.members.size()}});
  Grid tensors;
  for (const auto& [name, tensor] : checkpoint.weights()) {
    json["tensors"][name] = TensorShape(tensor.shape().begin(), tensor.shape().end());
    tensors.push_back({name, fmt::format("({})", fmt::join(tensor.shape(), ", "))});
  }
  if (arguments.json) return console.result_json(std::move(json));
  console.result(fmt::format("{}format    {}\nseed      {}\ntensors\n{}", text,
                             checkpoint.identity.format, checkpoint.identity.seed,
                             aligned(tensors, 2)));
}

void show_model(const ModelData& model, const Stand& stand, const Arguments& arguments,
                Console& console) {
  const Targets& targets = model.preprocessing.targets;
  Members members = outline_members(model.spec, model.preprocessing, *model.weights);
  if (arguments.json) {
    Json json{{"format", model.format}};
    json.update(describe_model(model.spec, model.preprocessing, members));
    add_decision(json, model.targets(), model.threshold);
    json["config"] = write_spec(model.spec, SpecScope::model);
    json.update(stand.json);
    return console.result_json(std::move(json));
  }

  std::string text =
      fmt::format("format    {}\nseed      {}\n{}target    {}: {}\n", model.format,
                  model.spec.seed.value_or(0), describe_features(model.preprocessing),
                  quote_list(targets.names()), task_names(model.spec.data.task.value_or(Task{})));
  if (!targets.classes.empty())
    text += fmt::format("classes   {}\n", quote_list(targets.classes, 30));
  if (model.targets().positive_class())
    text += fmt::format("positive  {}, from a probability of {:.4g}\n",
                        quote(targets.classes[targets.positive]), model.threshold);
  Grid tensors;
  for (const auto& [name, parameter] : parameters_of(members))
    tensors.push_back({name, fmt::format("({})", fmt::join(parameter->shape(), ", "))});
  console.result(stand.text + text + describe_layers(members) + "tensors\n" + aligned(tensors, 2));
}

}  // namespace

int run_inspect(const Arguments& arguments, Console& console) {
  const std::string path = arguments.weights.value_or("");
  const TensorFile file = read_safetensors(path);
  if (!is_sealed(file, SealedKind::checkpoint)) {
    show_model(decode_model(file, path), {}, arguments, console);
  } else if (const Checkpoint checkpoint = decode_checkpoint(file, path); checkpoint.run) {
    show_model(checkpoint.model(), stand_of(checkpoint), arguments, console);
  } else {
    show_tensors(checkpoint, arguments, console);
  }
  return 0;
}

}  // namespace vnet::app
