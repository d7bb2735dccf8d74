#include "vnet/fit/prepare/member_checks.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {

namespace {

bool embeds(const LayerSpec& layer) { return traits_of(layer.type).embeds_columns; }

bool encode_alike(const LayerSpec& a, const LayerSpec& b) {
  if (!embeds(a) || !embeds(b)) return embeds(a) == embeds(b);
  return a.whole("bins") == b.whole("bins") &&
         a.whole("min_categories") == b.whole("min_categories");
}

bool give_alike_outputs(const LossOptions& a, const LossOptions& b) {
  if (a.is_cross_entropy() || b.is_cross_entropy()) return a.type == b.type;
  return a.has_log_link() == b.has_log_link() && a.quantiles == b.quantiles &&
         b.label_smoothing == 0;
}

void remove_given(Json& keys, const Json& given) {
  for (const auto& [key, value] : given.items()) {
    if (value.is_null() || !keys.contains(key)) continue;
    // The options of one optimizer or loss are none for another.
    if (value.is_object() && keys[key].is_object() && !value.contains("type")) {
      remove_given(keys[key], value);
      if (!keys[key].empty()) continue;
    }
    keys.erase(key);
  }
}

}  // namespace

LayerSpec shared_first_layer(const Spec& spec) {
  const std::vector<MemberSettings> members = members_of(spec);
  LayerSpec shared = members.front().layers.front();
  for (std::size_t i = 0; i < members.size(); ++i) {
    const LayerSpec& own = members[i].layers.front();
    if (!encode_alike(shared, own)) {
      throw Error(
          Failure::usage,
          fmt::format(
              "members[{}] needs other inputs than members[0], but all members read the same", i),
          "start all or none with an Embedding, and give each the same bins and min_categories; a "
          "width of 0 leaves its part out");
    }
    if (!spec.members.empty() &&
        !give_alike_outputs(spec.training.loss, members[i].training.loss)) {
      throw Error(
          Failure::usage,
          fmt::format("members[{}].loss gives outputs that cannot be averaged with those of {}", i,
                      loss_names(spec.training.loss.type)),
          "vary only label_smoothing for classes, and else choose among MeanSquaredError, "
          "MeanAbsoluteError and Huber, or between Poisson and Tweedie");
    }
  }
  if (!embeds(shared) || spec.members.empty()) return shared;
  // What the config's own Embedding asks for stays, whichever members were chosen.
  std::vector<const LayerSpec*> all{&spec.layers.front()};
  for (const MemberSettings& member : members) all.push_back(&member.layers.front());
  for (LayerSpec::Entry& entry : shared.entries) {
    for (const LayerSpec* other : all) {
      if (entry.key.ends_with("_width") && embeds(*other))
        entry.value = std::max(shared.whole(entry.key), other->whole(entry.key));
    }
  }
  return shared;
}

bool names_muon(const Json& keys) {
  const Json optimizer = keys.value("optimizer", Json());
  const Json type = optimizer.is_object() ? optimizer.value("type", Json()) : optimizer;
  return type.is_string() && same_name(type.get<std::string>(), "Muon");
}

bool states_fan_in(const Spec& spec) {
  const auto first = std::ranges::find_if(
      spec.layers, [](const LayerSpec& layer) { return traits_of(layer.type).is_affine(); });
  return first != spec.layers.end() && first->has(traits_of(first->type).fan_in_key);
}

bool allows_muon(const Json& config) {
  const Json given = config.value("optimizer", Json());
  return names_muon(config) ||
         !(given.is_string() || given.contains("type") || given.contains("learning_rate"));
}

void remove_given_keys(Json& member, const Json& config) {
  const bool had_muon = names_muon(member);
  for (const char* key : {"loss", "optimizer", "train"}) {
    if (config.contains(key)) remove_given(member, {{key, config[key]}});
  }
  // Muon's keys mean nothing without its name, nor to another optimizer.
  if (had_muon) member["optimizer"]["type"] = "Muon";
  if (had_muon && !allows_muon(config)) member.erase("optimizer");
}

}  // namespace vnet
