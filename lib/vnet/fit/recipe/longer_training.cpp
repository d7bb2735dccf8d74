#include "vnet/fit/recipe/longer_training.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "vnet/spec/json.hpp"

namespace vnet {

// docs/recipe.md states these rules.

namespace {

constexpr double highest_loss = 0.01;  // The targets are scaled to a variance of 1.
constexpr double needed_fall = 0.5;    // Only if the loss falls so far is there another round.
constexpr std::size_t length_factor = 4;
constexpr std::size_t most_rounds = 2;
// Decay keeps a network from fitting noise, and so from fitting the last digits too.
constexpr double light_decay = 0.004;
// Each setting needs a seed of its own, and the recipe numbers its settings from 0.
constexpr std::uint64_t first_free_seed = 1'000;

struct TriedSetting {
  std::uint64_t seed = 0;
  bool is_smooth = false;  // It has no bins, whose slopes would jump.
  std::size_t round = 0;   // It is one of the recipe's settings, lengthened so many times.
  double loss = 0;
  std::vector<SharedFitted> candidates{};

  [[nodiscard]] Json keys() const { return parse_json(candidates.front()->settings.training); }
};

// A key that the config gives is not among a member's, and holds. So the result may be null.
Json lengthened(Json keys) {
  if (!keys["train"].contains("epochs")) return nullptr;
  const auto lengthen = [](Json& epochs) { epochs = length_factor * epochs.get<std::size_t>(); };
  lengthen(keys["train"]["epochs"]);
  if (const Json::json_pointer patience("/train/early_stopping/patience"); keys.contains(patience))
    lengthen(keys[patience]);
  if (const Json::json_pointer decay("/optimizer/weight_decay"); keys.contains(decay))
    keys[decay] = light_decay;
  return keys;
}

double lowest_loss(const Fitted& candidate) {
  double lowest = HUGE_VAL;
  for (const Epoch& epoch : candidate.state.history)
    lowest = std::min(lowest, find_score(epoch.validation, "val_loss").value_or(HUGE_VAL));
  return lowest;
}

// Returns the settings that have the config's own loss, the best first.
std::vector<TriedSetting> ranked_settings(const Spec& spec,
                                          std::span<const SharedFitted> candidates) {
  std::map<std::uint64_t, TriedSetting> by_seed;
  for (const SharedFitted& candidate : candidates) {
    const MemberSpec& member = candidate->settings;
    if (parse_json(member.training).contains("loss")) continue;
    const LayerSpec& first = (member.layers.empty() ? spec.layers : member.layers).front();
    TriedSetting& setting = by_seed[member.seed.value_or(0)];
    setting.seed = member.seed.value_or(0);
    setting.is_smooth = first.type == "Embedding" && first.whole("number_width") == 0;
    setting.loss = std::max(setting.loss, lowest_loss(*candidate));
    setting.candidates.push_back(candidate);
  }
  std::vector<TriedSetting> settings;
  settings.reserve(by_seed.size());
  for (auto& [seed, setting] : by_seed) {
    for (const TriedSetting& earlier : settings) {
      // The unordered type compares keys in whatever order a checkpoint has them.
      if (nlohmann::json(lengthened(earlier.keys())) == nlohmann::json(setting.keys()))
        setting.round = earlier.round + 1;
    }
    settings.push_back(std::move(setting));
  }
  std::ranges::stable_sort(settings, {}, &TriedSetting::loss);
  return settings;
}

}  // namespace

std::vector<SharedFitted> candidates_to_blend(const Spec& spec,
                                              std::span<const SharedFitted> candidates) {
  const std::vector<TriedSetting> settings = ranked_settings(spec, candidates);
  if (!settings.empty() && settings.front().round > 0) return settings.front().candidates;
  return {candidates.begin(), candidates.end()};
}

std::vector<MemberSpec> longer_candidates(const Spec& spec,
                                          std::span<const SharedFitted> candidates) {
  if (spec.training.loss.type != LossKind::mean_squared_error) return {};
  std::vector<TriedSetting> settings = ranked_settings(spec, candidates);
  std::erase_if(settings, [](const TriedSetting& setting) { return !setting.is_smooth; });
  if (settings.empty() || settings.front().loss > highest_loss) return {};
  // If the best is a linear model, it has no epochs to lengthen, and nothing is proposed.
  const TriedSetting& best = settings.front();
  const TriedSetting& latest = *std::ranges::max_element(settings, {}, &TriedSetting::seed);
  if (latest.round > 0) {
    const bool has_paid = &best == &latest && best.loss < needed_fall * settings.at(1).loss;
    if (!has_paid || latest.round == most_rounds) return {};
  }

  const Json keys = lengthened(best.keys());
  if (keys.is_null()) return {};
  std::vector<MemberSpec> members;
  for (const SharedFitted& candidate : best.candidates) {
    MemberSpec& member = members.emplace_back(candidate->settings);
    member.training = compact_json(keys);
    member.seed = first_free_seed + latest.round;
  }
  return members;
}

}  // namespace vnet
