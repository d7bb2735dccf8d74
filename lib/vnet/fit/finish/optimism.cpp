#include "vnet/fit/finish/optimism.hpp"

#include <algorithm>
#include <cmath>

#include "vnet/data/table/statistics.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

// In proportion to the typical error after that epoch, or after the last if there were fewer.
double error_after(const LoopState& state, std::size_t epoch) {
  const Scores& scores =
      state.history[std::clamp<std::size_t>(epoch, 1, state.history.size()) - 1].validation;
  return find_score(scores, "val_mae")
      .value_or(std::sqrt(find_score(scores, "val_loss").value_or(0)));
}

// At epochs that its own rows did not choose: those of the other folds' members, or else the later
// ones, which might as well have won.
double unchosen_error(const Blend& blend, std::size_t member) {
  const std::vector<MemberSettings> settings = members_of(blend.spec);
  const LoopState& own = blend.members[member]->state;
  std::vector<double> errors;
  for (std::size_t other = 0; other < settings.size(); ++other) {
    if (settings[other].fold != settings[member].fold && settings[other].training.epochs > 1)
      errors.push_back(error_after(own, blend.members[other]->state.stopping.epoch));
  }
  if (!errors.empty()) return standard_scaling(errors).center;
  for (std::size_t epoch = own.stopping.epoch; epoch <= own.history.size(); ++epoch)
    errors.push_back(error_after(own, epoch));
  return quantile(errors, 0.5);
}

}  // namespace

double epoch_optimism(const Blend& blend) {
  double chosen = 0;
  double unchosen = 0;
  for (std::size_t i = 0; i < blend.members.size(); ++i) {
    const LoopState& state = blend.members[i]->state;
    if (!state.stopping.best || state.history.empty()) continue;
    chosen += error_after(state, state.stopping.epoch);
    unchosen += unchosen_error(blend, i);
  }
  // Networks do differ in their best epoch, so only about half of the gap is luck.
  const double factor = std::sqrt(unchosen / chosen);
  return std::isfinite(factor) ? std::max(factor, 1.0) : 1;
}

}  // namespace vnet
