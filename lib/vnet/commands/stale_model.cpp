#include "vnet/commands/stale_model.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "vnet/commands/model_files.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet::commands {
namespace {

// The keys that say what a model is, and not how it was trained.
constexpr std::array defining_keys{"/layers",
                                   "/loss/type",
                                   "/threshold",
                                   "/data/task",
                                   "/data/exposure",
                                   "/data/monotone",
                                   "/data/target_transform"};

// Tells where a model's spec departs from a config.
class Departures {
 public:
  Departures(const Spec& stated, const Spec& trained)
      : stated_(write_spec(stated, SpecScope::model)),
        trained_(write_spec(trained, SpecScope::model)) {}

  [[nodiscard]] bool at(const std::string& key) const {
    const Json::json_pointer place(key);
    // The unordered type compares the keys of objects in any order.
    return stated_.contains(place) &&
           (!trained_.contains(place) ||
            nlohmann::json(trained_[place]) != nlohmann::json(stated_[place]));
  }

 private:
  Json stated_, trained_;
};

// A position or a pattern names no column by itself.
bool names_other_columns(const std::vector<std::string>& words,
                         const std::vector<std::string>& names) {
  return std::ranges::any_of(words, [&](const std::string& word) {
    return !plain_number(word) && std::ranges::none_of(names, [&](const std::string& name) {
      return name == word || matches(case_folded(word), case_folded(name));
    });
  });
}

std::vector<std::size_t> hidden_widths(const ModelData& model) {
  const Members members = outline_members(model.spec, model.preprocessing, *model.weights);
  std::vector<std::size_t> widths;
  for (std::size_t i = 0; i < members.front().last_affine().value_or(0); ++i) {
    const Layer& layer = members.front()[i];
    if (vnet::traits_of(layer.type()).is_affine()) widths.push_back(layer.outputs());
  }
  return widths;
}

std::optional<std::string> key_of_other_columns(const DataSpec& stated, const ModelData& model) {
  const Targets& targets = model.targets();
  if (stated.target != targets.names() && names_other_columns(stated.target, targets.names()))
    return "/data/target";
  if (stated.positive && targets.positive_class() &&
      find_class(targets, *stated.positive, "data.positive") != targets.positive)
    return "/data/positive";
  for (const Feature& feature : model.preprocessing.features) {
    if (std::ranges::count(stated.ignore, case_folded(feature.source_name()), case_folded) > 0)
      return "/data/ignore";
  }
  return std::nullopt;
}

// Flags such as --epochs may rightly have changed how a model was trained. But if the model that
// failed its gates beside it follows the config where it does not, that one is the config's.
std::optional<std::string> key_that_a_rejected_model_has(const Config& config, const Spec& stated,
                                                         const Departures& own, const Path& file) {
  if (kind_of_file(rejected_path(file)) != FileKind::model) return std::nullopt;
  const Departures rejected(stated, Model::load(rejected_path(file)).data().spec);
  const Json leaves = config.document().flatten();
  for (const auto& [key, value] : leaves.items()) {
    if (own.at(key) && !rejected.at(key)) return key;
  }
  return std::nullopt;
}

}  // namespace

void require_model_of_config(const BaseRequest& request, const Spec& stated, const ModelData& model,
                             const Path& file) {
  const Departures own(stated, model.spec);
  std::optional<std::string> key = key_of_other_columns(stated.data, model);
  if (!stated.hidden_layers.empty() && stated.hidden_layers != hidden_widths(model))
    key = "/hidden_layers";
  for (const std::string defining : defining_keys) {
    const bool is_stated = defining != "/loss/type" || stated.loss_is_chosen;
    if (!key && is_stated && own.at(defining)) key = defining;
  }
  // A request's --set or --epochs changes the members' keys of training, but never their layers.
  for (std::size_t i = 0; i < stated.members.size() && !key; ++i) {
    if (own.at(fmt::format("/members/{}/layers", i))) key = fmt::format("/members/{}/layers", i);
  }
  if (!key)
    key = key_that_a_rejected_model_has(Config::load(request.config.value()), stated, own, file);
  if (!key) return;
  std::ranges::replace(*key, '/', '.');
  throw Error(Failure::usage,
              fmt::format("{} was not trained with the {} that the config {} now states",
                          file.string(), quote(key->substr(1)), request.config.value().string()),
              fmt::format("train it again; to score that model all the same, pass --weights {}",
                          file.string()));
}

}  // namespace vnet::commands
