#include "vnet/spec/members.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "vnet/core/random.hpp"
#include "vnet/spec/read_spec.hpp"

namespace vnet {

std::vector<MemberSettings> members_of(const Spec& spec) {
  static const MemberSpec plain;
  const std::uint64_t seed = spec.seed.value_or(0);
  const std::size_t folds = fold_count(spec);
  std::vector<MemberSettings> members;
  for (std::size_t i = 0; i < spec.ensemble; ++i) {
    const MemberSpec& entry = spec.members.empty() ? plain : spec.members[i % spec.members.size()];
    const std::size_t fold =
        names_folds(spec) ? entry.fold.value_or(i % folds) : folds - spec.ensemble + i;
    TrainingOptions training = with_keys(spec.training, Json::parse(entry.training));
    training.seed =
        entry.seed && i < spec.members.size()
            ? derive_seed(derive_seed(seed, SeedUse::trial, *entry.seed), SeedUse::member, fold)
            : member_seed(seed, i, spec.ensemble);
    // An exact fit needs one pass, to be scored.
    if (training.optimizer.type == OptimizerKind::ridge) {
      training.epochs = std::min<std::size_t>(training.epochs, 1);
      training.augment = {};
    }
    members.push_back({entry.layers.empty() ? spec.layers : entry.layers, std::move(training),
                       entry.weight, fold});
  }
  return members;
}

std::vector<double> member_weights(const Spec& spec) {
  std::vector<double> weights;
  for (const MemberSettings& member : members_of(spec)) weights.push_back(member.weight);
  return weights;
}

bool names_folds(const Spec& spec) {
  return std::ranges::any_of(spec.members,
                             [](const MemberSpec& entry) { return entry.fold.has_value(); });
}

std::size_t fold_count(const Spec& spec) {
  std::size_t count = names_folds(spec) ? 0 : spec.ensemble;
  for (const MemberSpec& entry : spec.members) count = std::max(count, entry.fold.value_or(0) + 1);
  return std::max(count, spec.folds);
}

const char* fold_prefix(const Spec& spec) {
  std::set<std::size_t> folds;
  for (const MemberSettings& member : members_of(spec)) folds.insert(member.fold);
  return folds.size() == fold_count(spec) ? "fold_" : "part_";
}

Spec with_scaled_rates(Spec spec, double factor) {
  for (MemberSpec& entry : spec.members) {
    Json keys = Json::parse(entry.training);
    const OptimizerOptions own = with_keys(spec.training, keys).optimizer;
    if (keys.contains("optimizer") && own.type != OptimizerKind::ridge) {
      keys["optimizer"]["learning_rate"] = factor * own.base_rate();
      if (own.type == OptimizerKind::muon)
        keys["optimizer"]["adam_learning_rate"] = factor * own.adam_learning_rate;
    }
    entry.training = compact_json(keys);
  }
  spec.training.optimizer.learning_rate = factor * spec.training.optimizer.base_rate();
  spec.training.optimizer.adam_learning_rate *= factor;
  return spec;
}

Spec with_members(Spec spec, std::vector<MemberSpec> members) {
  spec.ensemble = members.size();
  spec.members = std::move(members);
  return spec;
}

Spec with_fewer_epochs(Spec spec, double share) {
  const auto cut = [share](std::size_t epochs) {
    return std::max(static_cast<std::size_t>(static_cast<double>(epochs) * share),
                    std::min<std::size_t>(epochs, 1));
  };
  spec.training.epochs = cut(spec.training.epochs);
  const Json::json_pointer epochs("/train/epochs");
  for (MemberSpec& entry : spec.members) {
    Json keys = Json::parse(entry.training);
    if (keys.contains(epochs)) keys[epochs] = cut(keys[epochs]);
    entry.training = compact_json(keys);
  }
  return spec;
}

}  // namespace vnet
