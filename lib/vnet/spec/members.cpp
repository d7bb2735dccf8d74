#include "vnet/spec/members.hpp"

#include <algorithm>

#include "vnet/core/random.hpp"
#include "vnet/spec/read_spec.hpp"

namespace vnet {

namespace {

const MemberSpec& entry_of(const Spec& spec, std::size_t member) {
  static const MemberSpec plain;
  return spec.members.empty() ? plain : spec.members[member % spec.members.size()];
}

}  // namespace

std::span<const LayerSpec> layers_of(const Spec& spec, std::size_t member) {
  const MemberSpec& entry = entry_of(spec, member);
  return entry.layers.empty() ? spec.layers : entry.layers;
}

TrainingOptions training_of(const Spec& spec, std::size_t member) {
  TrainingOptions training = with_keys(spec.training, Json::parse(entry_of(spec, member).training));
  training.seed = seed_of(spec, member);
  return training;
}

std::uint64_t seed_of(const Spec& spec, std::size_t member) {
  const std::uint64_t run = spec.seed.value_or(0);
  const std::optional<std::uint64_t> own = entry_of(spec, member).seed;
  if (!own || member >= spec.members.size()) return member_seed(run, member, spec.ensemble);
  return derive_seed(derive_seed(run, SeedUse::trial, *own), SeedUse::member,
                     fold_of(spec, member));
}

std::vector<double> member_weights(const Spec& spec) {
  std::vector<double> weights(spec.ensemble);
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = entry_of(spec, i).weight;
  return weights;
}

bool names_folds(const Spec& spec) {
  return std::ranges::any_of(spec.members,
                             [](const MemberSpec& entry) { return entry.fold.has_value(); });
}

std::size_t fold_count(const Spec& spec) {
  std::size_t count = names_folds(spec) ? 0 : spec.ensemble;
  for (const MemberSpec& entry : spec.members) count = std::max(count, entry.fold.value_or(0) + 1);
  return std::max(count, fewest_folds);
}

std::size_t fold_of(const Spec& spec, std::size_t member) {
  if (!names_folds(spec)) return fold_count(spec) - spec.ensemble + member;
  return entry_of(spec, member).fold.value_or(member % fold_count(spec));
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
