#include "vnet/fit/recipe/second_round.hpp"

#include <algorithm>
#include <map>

#include "vnet/fit/finish/out_of_fold.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {

// docs/recipe.md states these rules.

namespace {

// From here on, larger networks find interactions even under much noise.
constexpr std::size_t many_rows = 20'000;

bool explains_half(const SharedPrepared& prepared, const Blend& setting) {
  const OutOfFold folds(prepared, setting, {.threads = 1});
  return score_of(folds.evaluate(prepared->threshold), Metric::skill) >= 0.5;
}

// Where noise limits the score, networks are at their best early in their schedule.
bool keeps_late_epochs(const Blend& setting) {
  std::size_t kept = 0;
  for (const SharedFitted& member : setting.members) kept += member->state.stopping.epoch;
  return 2 * kept >= setting.members.size() * members_of(setting.spec).front().training.epochs;
}

}  // namespace

std::vector<MemberSpec> second_round(const SharedPrepared& prepared, const Blend& tried) {
  const std::span larger =
      std::span(prepared->recipe.settings).first(prepared->recipe.in_second_round);
  std::map<std::optional<std::uint64_t>, std::vector<SharedFitted>> by_seed;
  for (const SharedFitted& member : tried.members) by_seed[member->settings.seed].push_back(member);
  if (larger.empty() || by_seed.contains(larger.front().seed)) return {};

  std::vector<Blend> settings;
  for (const auto& [seed, members] : by_seed) {
    std::vector<MemberSpec> specs(members.size());
    std::ranges::transform(members, specs.begin(), &Fitted::settings);
    settings.push_back({with_members(tried.spec, std::move(specs)), members});
  }
  if (prepared->rows.train.size() < many_rows &&
      !std::ranges::all_of(settings, keeps_late_epochs) &&
      std::ranges::none_of(settings, std::bind_front(explains_half, prepared)))
    return {};

  std::vector<MemberSpec> members;
  for (const MemberSpec& setting : larger) {
    for (const MemberSpec& earlier : settings.front().spec.members)
      members.emplace_back(setting).fold = earlier.fold;
  }
  return members;
}

}  // namespace vnet
