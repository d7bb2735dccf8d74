#include "vnet/fit/prepare/starting_weights.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "vnet/fit/prepare/member_checks.hpp"
#include "vnet/fit/prepare/new_categories.hpp"
#include "vnet/model/file/model_file.hpp"
#include "vnet/model/file/pytorch.hpp"
#include "vnet/model/file/sealed.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet {
namespace {

// All else in a model's config is inherited. These describe its run, and not what it has learned.
constexpr std::array keys_of_a_run{"/seed",      "/train",      "/threshold",  "/data/validation",
                                   "/data/test", "/data/split", "/data/weight"};

void remove_key(Json& json, const std::string& key) {
  const Json::json_pointer pointer(key);
  if (json.contains(pointer)) json[pointer.parent_pointer()].erase(pointer.back());
}

// A checkpoint without a preprocessing may have had other inputs than these rows give.
void renew_misfits(Tensors& tensors, Members fresh, std::size_t members, Notes& notes) {
  std::vector<std::string> renewed;
  for (const auto& [name, parameter] : parameters_of(std::span(fresh).first(members))) {
    const auto saved = tensors.find(name);
    if (saved == tensors.end() || saved->second.shape() == parameter->value.shape()) continue;
    saved->second = parameter->value;
    renewed.push_back(name);
  }
  if (!renewed.empty())
    notes.notice({Topic::parent},
                 fmt::format("the checkpoint of init_from had other inputs, so {} start afresh",
                             quote_list(renewed, 6)));
}

}  // namespace

StartingWeights::StartingWeights(const Path& file) {
  const TensorFile content = read_safetensors(file);
  if (is_sealed(content, SealedKind::checkpoint)) {
    checkpoint_ = decode_checkpoint(content, file.string());
    if (checkpoint_->run) model_ = checkpoint_->model();
  } else if (is_sealed(content, SealedKind::model)) {
    model_ = decode_model(content, file.string());
  } else {
    bare_ = content.tensors();
  }
}

Config StartingWeights::inherited_by(const Config& config, const Spec& request) const {
  const bool has_recipe = checkpoint_ && checkpoint_->recipe;
  if (!model_ && !has_recipe && request.layers.empty())
    throw Error(Failure::usage, "init_from names weights without their layers",
                "list the layers in the config");
  if (is_from_elsewhere() && !request.data.scale) {
    throw Error(
        Failure::usage,
        "init_from names weights from elsewhere, which do not say how their inputs were scaled",
        "set data.scale to the scaling that they were trained with, such as \"none\"");
  }
  if (!model_ && !has_recipe) return config;
  Json stored = model_ ? write_spec(model_->spec, SpecScope::model)
                       : Json::parse(checkpoint_.value().recipe.value().keys);
  for (const char* key : keys_of_a_run) remove_key(stored, key);
  // A config with layers of its own says all about its network, and a data key counts whole.
  if (!request.layers.empty()) stored = {{"data", stored["data"]}};
  if (names_muon(stored) && !allows_muon(config.document())) {
    Json& optimizer = stored["optimizer"];
    optimizer.update({{"type", "AdamW"}, {"learning_rate", optimizer["adam_learning_rate"]}});
    for (const char* key : {"adam_learning_rate", "momentum", "steps"}) optimizer.erase(key);
  }
  // A key that the config gives holds for every member, and so does the length of this run.
  for (std::size_t i = 0; stored.contains("members") && i < stored["members"].size(); ++i) {
    stored["members"][i].erase("train");
    remove_given_keys(stored["members"][i], config.document());
  }
  const Json given = config.document().value("data", Json());
  for (const auto& [key, value] : given.items()) {
    if (!value.is_null()) remove_key(stored, "/data/" + key);
  }
  return config.with_defaults(stored);
}

void StartingWeights::add_categories(const Table& table, const RowList& rows, Notes& notes) {
  if (model_) model_ = with_new_categories(*model_, table, rows, notes);
}

StartingTensors StartingWeights::tensors_for(const Spec& spec, const Preprocessing& preprocessing,
                                             Notes& notes) const {
  if (is_from_elsewhere()) {
    // Bare tensors have only their names to say that they are an ensemble's.
    Tensors tensors = from_pytorch(bare_, spec.layers);
    const bool by_member = !tensors.empty() && tensors.rbegin()->first.starts_with('m');
    return {std::move(tensors), by_member ? spec.ensemble : 1};
  }
  const std::size_t saved_members =
      model_ ? model_->spec.ensemble : checkpoint_.value().members.size();
  if (saved_members > 1 && saved_members != spec.ensemble) {
    throw Error(Failure::usage,
                fmt::format("init_from names an ensemble of {}, but ensemble is {}", saved_members,
                            spec.ensemble),
                fmt::format("set ensemble to {}", saved_members));
  }
  if (model_) return {model_->weights->tensors(), saved_members};
  Tensors tensors = checkpoint_.value().weights();
  if (spec.training.epochs > 0)
    renew_misfits(tensors, make_members(spec, preprocessing), saved_members, notes);
  return {std::move(tensors), saved_members};
}

}  // namespace vnet
