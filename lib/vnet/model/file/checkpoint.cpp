#include "vnet/model/file/checkpoint.hpp"

#include <nlohmann/json.hpp>

#include "vnet/engine/nn/members.hpp"
#include "vnet/model/file/model_file.hpp"
#include "vnet/model/file/preprocessing_json.hpp"
#include "vnet/model/file/sealed.hpp"
#include "vnet/model/networks.hpp"

namespace vnet {
namespace {

Json write_record(const BestScore& record) {
  return {{"best", record.best.value_or(std::nan(""))},
          {"epoch", record.epoch},
          {"stalled", record.stalled}};
}

BestScore read_record(const Json& json) {
  BestScore record{std::nullopt, json.at("epoch"), json.at("stalled")};
  if (!json.at("best").is_null()) record.best = json["best"].get<double>();
  return record;
}

Epoch read_epoch(const Json& json) {
  Epoch epoch{json.at("epoch"), json.at("loss"), json.at("learning_rate"), json.at("seconds"), {}};
  for (const auto& [name, value] : json.items()) {
    if (name.starts_with("val_")) epoch.validation.emplace_back(name, read_score(value));
  }
  return epoch;
}

Json write_state(const LoopState& state) {
  Json json{{"step", state.step},
            {"epoch_loss", state.epoch_loss},
            {"epoch_seconds", state.epoch_seconds},
            {"plateau", write_record(state.plateau)},
            {"plateau_cuts", state.plateau_cuts},
            {"stopping", write_record(state.stopping)},
            {"stopped_early", state.stopped_early},
            {"history", Json::array()}};
  for (const Epoch& epoch : state.history) json["history"].push_back(write_epoch(epoch));
  return json;
}

LoopState read_state(const Json& json) {
  LoopState state;
  json.at("step").get_to(state.step);
  json.at("epoch_loss").get_to(state.epoch_loss);
  json.at("epoch_seconds").get_to(state.epoch_seconds);
  state.plateau = read_record(json.at("plateau"));
  json.at("plateau_cuts").get_to(state.plateau_cuts);
  state.stopping = read_record(json.at("stopping"));
  json.at("stopped_early").get_to(state.stopped_early);
  for (const Json& epoch : json.at("history")) state.history.push_back(read_epoch(epoch));
  return state;
}

// What stands before the names of each set of tensors. The empty prefix fits any, so it is last.
std::array<std::pair<std::string, Tensors*>, 3> tensor_sets(std::vector<Snapshot>& members,
                                                            std::size_t index) {
  const std::string prefix = member_prefix(index, members.size());
  Snapshot& member = members[index];
  return {{{prefix + "best.", &member.best},
           {prefix + "average.", &member.average},
           {prefix, &member.tensors}}};
}

}  // namespace

Json write_epoch(const Epoch& epoch) {
  Json json{{"epoch", epoch.number},
            {"loss", epoch.loss},
            {"learning_rate", epoch.learning_rate},
            {"seconds", epoch.seconds}};
  for (const auto& [name, value] : epoch.validation) json[name] = value;
  return json;
}

Tensors Checkpoint::weights() const {
  Tensors all;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const auto& [state, tensors, average, best] = members[i];
    for (const auto& [name, tensor] : !best.empty() ? best : !average.empty() ? average : tensors) {
      const bool is_moment = tensors.contains(name.substr(0, name.rfind('.')));
      if (!is_moment) all.emplace(member_prefix(i, members.size()) + name, tensor);
    }
  }
  return all;
}

ModelData Checkpoint::model() const {
  ModelData model = run.value().model;
  Members networks = load_members(model.spec, model.preprocessing, weights(), members.size());
  model.weights = weights_of(networks);
  return model;
}

std::string encode_checkpoint(Checkpoint checkpoint) {
  const RunIdentity& identity = checkpoint.identity;
  std::vector<Snapshot>& members = checkpoint.members;
  Json json{{"seed", identity.seed}, {"config", identity.config}, {"rows", identity.rows}};
  if (const auto& recipe = checkpoint.recipe)
    json["recipe"] = {{"request", recipe->request},
                      {"config", Json::parse(recipe->keys)},
                      {"on_trial", recipe->has_trials}};
  Tensors tensors;
  std::string appendix;
  if (const auto& run = checkpoint.run)
    json["run"] = {{"model", write_description(run->model, tensors, appendix)},
                   {"request", run->request},
                   {"source", run->source},
                   {"cross_fits", run->cross_fits}};
  for (std::size_t i = 0; i < members.size(); ++i) {
    json["members"].push_back(write_state(members[i].state));
    for (const auto& [prefix, set] : tensor_sets(members, i)) {
      for (auto& [name, tensor] : *set) tensors.emplace(prefix + name, std::move(tensor));
    }
  }
  return seal(SealedKind::checkpoint, json, HostTensors(tensors), appendix);
}

Checkpoint decode_checkpoint(const TensorFile& file, const std::string& origin) try {
  const Json json = unseal(SealedKind::checkpoint, file);
  Checkpoint checkpoint;
  try {
    checkpoint.identity = {json.at("seed"), json.at("config"), json.at("rows"), json.at("format")};
    if (json.contains("recipe")) {
      const Json& recipe = json["recipe"];
      checkpoint.recipe = {recipe.at("request"), compact_json(recipe.at("config")),
                           recipe.at("on_trial")};
    }
    if (json.contains("run")) {
      const Json& run = json["run"];
      checkpoint.run = {read_description(run.at("model"), file), run.at("request"),
                        run.at("source"), run.at("cross_fits")};
    }
    for (const Json& state : json.at("members"))
      checkpoint.members.push_back({.state = read_state(state)});
  } catch (const Json::exception&) {
    throw Error(Failure::file, "its description is incomplete", "start the run afresh");
  }
  Tensors tensors = file.tensors();
  std::erase_if(tensors, [](const auto& named) { return named.first.starts_with(lookup_prefix); });
  for (std::size_t i = 0; i < checkpoint.members.size(); ++i) {
    for (const auto& [prefix, set] : tensor_sets(checkpoint.members, i)) {
      auto found = tensors.lower_bound(prefix);
      for (; found != tensors.end() && found->first.starts_with(prefix);
           found = tensors.erase(found)) {
        set->emplace(found->first.substr(prefix.size()), std::move(found->second));
      }
    }
  }
  return checkpoint;
} catch (const Error& error) {
  throw error.within(origin);
}

}  // namespace vnet
