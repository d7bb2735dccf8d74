#include "vnet/fit/prepare/slips.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <tuple>

#include "vnet/engine/compute/activation.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/spec/read_spec.hpp"

namespace vnet {
namespace {

// Null if it is absent, or was wrong.
Json setting_at(const Json& config, const char* pointer) {
  const Json::json_pointer place(pointer);
  return config.contains(place) ? config[place] : Json();
}

std::string type_of_entry(const Json& layer) {
  return layer.is_object() ? layer.value("type", "") : "";
}

void find_double_softmax(const Json& layers, const Spot& spot, Faults& faults) {
  const auto is_softmax = [&](std::size_t i) {
    return traits_of(type_of_entry(layers[i])).link == Link::softmax;
  };
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (i > 0 && is_softmax(i - 1) && is_softmax(i))
      faults.push_back(spot.item(i).fault(
          "is a Softmax directly after another, which flattens the probabilities", "remove it"));
    find_double_softmax(setting_at(layers[i], "/layers"), spot.item(i).key("layers"), faults);
  }
}

// Before a last Sigmoid, a ReLU keeps every probability at a half or more.
void find_rectified_logits(const Json& layers, const Spot& spot, Faults& faults) {
  for (std::size_t i = layers.size(); i-- > 0;) {
    const std::string type = type_of_entry(layers[i]);
    if (traits_of(type).passes_through || traits_of(type).link == Link::sigmoid) continue;
    if (type == activation_names(ActivationKind::relu))
      faults.push_back(spot.item(i).fault(
          "is a ReLU at the end of a classifier, where it cuts off every score below 0",
          "remove it, since a classifier may end on its last DenseLayer or Linear"));
    return;
  }
}

// `keys` are the config's own, or those of one of its members.
void find_slips(const Json& keys, const Spot& spot, bool is_classifier, Faults& faults) {
  const Json layers = setting_at(keys, "/layers");
  find_double_softmax(layers, spot.key("layers"), faults);
  if (is_classifier) find_rectified_logits(layers, spot.key("layers"), faults);
  const Json decay = setting_at(keys, "/optimizer/lr_decay");
  if (!decay.is_number() || decay.get<double>() < 0.5 || decay.get<double>() > 1) return;
  const Spot optimizer = spot.key("optimizer");
  faults.push_back(
      optimizer.key("lr_decay")
          .fault(fmt::format("is {:g}, which would leave a tenth of the rate after {:.0f} steps",
                             decay.get<double>(), 9 / decay.get<double>()),
                 fmt::format(R"(to multiply the rate by that in each epoch, write "schedule": )"
                             R"({{"type": "exponential", "factor": {:g}}} in its place)",
                             decay.get<double>())));
}

}  // namespace

void refuse_slips(const Config& config, std::optional<Task> task) {
  const auto review = [task](const Json& keys, Faults& faults) {
    if (setting_at(keys, "/train/epochs") == 0) return;  // Weights are imported as they are.
    const std::optional<LossKind> loss = loss_names.find(type_of_entry(setting_at(keys, "/loss")));
    const bool is_classifier = task == Task::classification ||
                               setting_at(keys, "/data/task") == "classification" ||
                               (loss && LossOptions{.type = *loss}.is_cross_entropy());
    find_slips(keys, {}, is_classifier, faults);
    const Json members = setting_at(keys, "/members");
    for (std::size_t i = 0; i < members.size(); ++i)
      find_slips(members[i], Spot().key("members").item(i), is_classifier, faults);
  };
  std::ignore = read_spec(config, layer_types(), review);
}

}  // namespace vnet
