#include "vnet/model/checkpoint.hpp"

#include <nlohmann/json.hpp>

#include <cmath>
#include <utility>

#include "vnet/model/sealed.hpp"

namespace vnet {
namespace {

constexpr std::string_view best_prefix = "best.";

// JSON has no NaN, so an undefined score is stored as null.
double read_score(const Json& json) { return json.is_null() ? std::nan("") : json.get<double>(); }

Json write_record(const Record& record) {
  return {{"best", record.best.value_or(std::nan(""))},
          {"epoch", record.epoch},
          {"stalled", record.stalled}};
}

Record read_record(const Json& json) {
  Record record{std::nullopt, json.at("epoch"), json.at("stalled")};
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

}  // namespace

Json write_epoch(const Epoch& epoch) {
  Json json{{"epoch", epoch.number},
            {"loss", epoch.loss},
            {"learning_rate", epoch.learning_rate},
            {"seconds", epoch.seconds}};
  for (const auto& [name, value] : epoch.validation) json[name] = value;
  return json;
}

std::string encode_checkpoint(const RunIdentity& identity, Snapshot snapshot) {
  const LoopState& state = snapshot.state;
  Json json{{"seed", identity.seed},
            {"config", identity.config},
            {"rows", identity.rows},
            {"step", state.step},
            {"epoch_loss", state.epoch_loss},
            {"epoch_seconds", state.epoch_seconds},
            {"plateau", write_record(state.plateau)},
            {"plateau_cuts", state.plateau_cuts},
            {"stopping", write_record(state.stopping)},
            {"stopped_early", state.stopped_early},
            {"history", Json::array()}};
  for (const Epoch& epoch : state.history) json["history"].push_back(write_epoch(epoch));
  for (auto& [name, tensor] : snapshot.best)
    snapshot.tensors.emplace(std::string(best_prefix) + name, std::move(tensor));
  return seal(SealedKind::checkpoint, json, snapshot.tensors);
}

Checkpoint decode_checkpoint(TensorFile file) {
  const Json json = unseal(SealedKind::checkpoint, file);
  Checkpoint checkpoint;
  LoopState& state = checkpoint.snapshot.state;
  try {
    checkpoint.identity = {json.at("seed"), json.at("config"), json.at("rows")};
    json.at("step").get_to(state.step);
    json.at("epoch_loss").get_to(state.epoch_loss);
    json.at("epoch_seconds").get_to(state.epoch_seconds);
    state.plateau = read_record(json.at("plateau"));
    json.at("plateau_cuts").get_to(state.plateau_cuts);
    state.stopping = read_record(json.at("stopping"));
    json.at("stopped_early").get_to(state.stopped_early);
    for (const Json& epoch : json.at("history")) state.history.push_back(read_epoch(epoch));
  } catch (const Json::exception&) {
    throw Error(Failure::file, "its description is incomplete", "start the run afresh");
  }
  for (auto& [name, tensor] : file.tensors) {
    if (name.starts_with(best_prefix)) {
      checkpoint.snapshot.best.emplace(name.substr(best_prefix.size()), std::move(tensor));
    } else {
      checkpoint.snapshot.tensors.emplace(name, std::move(tensor));
    }
  }
  return checkpoint;
}

}  // namespace vnet
