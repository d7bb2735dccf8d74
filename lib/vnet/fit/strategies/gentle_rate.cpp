#include "vnet/fit/strategies/gentle_rate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "vnet/data/table/statistics.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

constexpr std::size_t most_trials = 4;  // each at a tenth of the last one's rate

// Of each member, after its last epoch: its best one would flatter a rate that is too high.
std::vector<double> losses_of(const Blend& blend) {
  std::vector<double> losses;
  for (const SharedFitted& member : blend.members)
    losses.push_back(find_score(member->state.history.back().validation, "val_loss").value());
  return losses;
}

double mean_loss(const Blend& blend) { return standard_scaling(losses_of(blend)).center; }

// By more than one standard error over the folds.
bool is_clearly_worse(const Blend& a, const Blend& b) {
  std::vector<double> gaps;
  std::ranges::transform(losses_of(a), losses_of(b), std::back_inserter(gaps), std::minus{});
  const auto [mean, deviation] = standard_scaling(gaps);
  return mean > deviation / std::sqrt(static_cast<double>(gaps.size() - 1));
}

// A parent that was itself trained gently must not keep its heirs from learning.
double first_factor(const OptimizerOptions& optimizer) {
  return optimizer.base_rate() > 0 ? std::max(OptimizerOptions{.type = optimizer.type}.base_rate() /
                                                  optimizer.base_rate(),
                                              1.0)
                                   : 1;
}

}  // namespace

GentleRate::GentleRate(SharedPrepared prepared, const Deadline& deadline, Notes& notes)
    : prepared_(std::move(prepared)),
      deadline_(deadline),
      notes_(&notes),
      factor_(first_factor(prepared_->spec.training.optimizer)) {}

Spec GentleRate::trial_spec() const {
  constexpr std::size_t enough_for_two_folds = 5'000;
  Spec spec = with_scaled_rates(prepared_->spec, factor_);
  if (spec.ensemble > 1) return spec;
  spec.ensemble =
      prepared_->rows.train.size() >= enough_for_two_folds || spec.recipe == RecipeChoice::fast
          ? 2
          : spec.folds;
  spec.members.resize(std::min<std::size_t>(spec.members.size(), 1));
  return spec;
}

Blend GentleRate::chosen() const {
  if (trials_.empty()) return {with_scaled_rates(prepared_->spec, untried_rate_factor)};
  const Trial& best = *std::ranges::min_element(
      trials_, {}, [](const Trial& trial) { return mean_loss(trial.blend); });
  const Trial& gentlest = *std::find_if(trials_.rbegin(), trials_.rend(), [&](const Trial& trial) {
    return !is_clearly_worse(trial.blend, best.blend);
  });
  return prepared_->spec.ensemble > 1 ? gentlest.blend
                                      : Blend{with_scaled_rates(prepared_->spec, gentlest.factor)};
}

std::optional<Proposal> GentleRate::propose() {
  if (tries_more_)
    return Proposal{.prepared = prepared_,
                    .blend = {trial_spec()},
                    .role = Proposal::Role::candidates,
                    .is_shared = true,
                    .is_checkpointed = false};
  if (std::exchange(has_proposed_model_, true)) return std::nullopt;
  const Blend blend = chosen();
  notes_->notice({Topic::parent},
                 fmt::format("training goes on at a learning rate of {:.3g}, which suits these "
                             "rows; optimizer.learning_rate overrules this",
                             blend.spec.training.optimizer.base_rate()));
  return Proposal{.prepared = prepared_,
                  .blend = blend,
                  .role = Proposal::Role::model,
                  .must_end = true,
                  .is_shared = true};
}

void GentleRate::learn(const Outcome& outcome) {
  tries_more_ = tries_more_ && outcome.end == Outcome::End::finished;
  if (!tries_more_) return;
  const bool is_past_the_best =
      !trials_.empty() && is_clearly_worse(outcome.blend, trials_.back().blend);
  trials_.push_back({factor_, outcome.blend});
  factor_ /= 10;
  tries_more_ = !is_past_the_best && trials_.size() < most_trials;
}

// Trials may take half of a time budget.
bool GentleRate::goes_on(double /*seconds_to_go*/) const {
  return !tries_more_ || !deadline_.is_set() || deadline_.left() > deadline_.seconds / 2;
}

}  // namespace vnet
