#include "vnet/fit/strategies/within_budget.hpp"

#include "vnet/core/limits.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/fit/select.hpp"
#include "vnet/model/metrics/tally.hpp"

namespace vnet {

std::optional<Proposal> WithinBudget::propose() {
  constexpr std::size_t most_tries = 96;
  constexpr std::size_t picks = 8;
  const std::vector<MemberSpec>& settings = prepared_->recipe.settings;
  const bool tries_more = held_bytes_ < memory_limit() / 4 && tried_ < most_tries &&
                          dropped_in_a_row_ < settings.size() &&
                          (candidates_.empty() || seconds_to_train() > 0);
  // Blending takes at most a tenth of the time.
  const bool may_blend = tries_more ? since_blending_.seconds() > 10 * blending_seconds_
                                    : deadline_.left() > blending_seconds_;
  is_blending_ = candidates_.size() > blended_ && (may_blend || blended_ == 0);
  if (is_blending_) {
    blended_ = candidates_.size();
    since_blending_ = {};
    return Proposal{prepared_,
                    select(*prepared_, spec_, candidates_,
                           {picks, limits::members / prepared_->rows.folds.size()}),
                    Proposal::Role::contender};
  }
  if (!tries_more) return std::nullopt;
  // Once all settings were tried, they come again with other seeds.
  std::vector<MemberSpec> members(prepared_->rows.folds.size(), settings[tried_ % settings.size()]);
  for (std::size_t fold = 0; fold < members.size(); ++fold) {
    members[fold].fold = fold;
    members[fold].seed = tried_;
  }
  ++tried_;
  return Proposal{prepared_,
                  {with_members(spec_, std::move(members))},
                  Proposal::Role::candidates,
                  candidates_.empty()};
}

void WithinBudget::learn(const Outcome& outcome) {
  if (is_blending_) {
    blending_seconds_ = std::exchange(since_blending_, {}).seconds();
  } else if (outcome.end == Outcome::End::finished) {
    spec_ = outcome.blend.spec;  // whose epochs may have been cut
    candidates_.insert(candidates_.end(), outcome.blend.members.begin(),
                       outcome.blend.members.end());
    for (const SharedFitted& candidate : outcome.blend.members) {
      std::size_t floats = candidate->outputs.value().size();
      for (const auto& [name, tensor] : candidate->weights) floats += tensor.size();
      held_bytes_ += static_cast<double>(floats * sizeof(float));
    }
    dropped_in_a_row_ = 0;
  } else {
    ++dropped_in_a_row_;
  }
}

std::string WithinBudget::score_name() const {
  return "fold_" + metric_names(error_metric(prepared_->targets()));
}

bool WithinBudget::goes_on(double seconds_to_go) const {
  return candidates_.empty() || seconds_to_go < seconds_to_train();
}

}  // namespace vnet
