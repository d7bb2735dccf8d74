#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "vnet/model/model.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/model/file/sealed.hpp"
#include "vnet/spec/write_spec.hpp"

#include "commands.hpp"
#include "summary.hpp"

namespace vnet::app {

int run_inspect(const Arguments& arguments, Console& console) {
  const Model loaded = Model::load(arguments.weights.value_or(""));
  const ModelData& model = loaded.data();
  const Targets& targets = model.preprocessing.targets();
  Members members = outline_members(model.spec, model.preprocessing, *model.weights);
  if (arguments.json) {
    Json json{{"format", model.format}};
    json.update(describe_model(model.spec, model.preprocessing, members));
    add_decision(json, model.objective(), model.threshold);
    json["config"] = write_spec(model.spec, SpecScope::model);
    console.result_json(std::move(json));
    return 0;
  }

  std::string text = fmt::format(
      "format    {}\nseed      {}\n{}target    {}: {}\n", static_cast<int>(model.format),
      model.spec.seed.value_or(0), describe_features(model.preprocessing),
      quote_list(targets.names()), task_names(model.spec.data.task.value_or(Task{})));
  if (!targets.classes.empty())
    text += fmt::format("classes   {}\n", quote_list(targets.classes, 30));
  if (model.objective().positive())
    text += fmt::format("positive  {}, from a probability of {:.4g}\n",
                        quote(targets.classes[targets.positive]), model.threshold);
  Grid tensors;
  for (const auto& [name, parameter] : parameters_of(members))
    tensors.push_back({name, fmt::format("({})", fmt::join(parameter->shape(), ", "))});
  console.result(text + describe_layers(members) + "tensors\n" + aligned(tensors, 2));
  return 0;
}

}  // namespace vnet::app
