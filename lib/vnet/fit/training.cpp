#include "vnet/fit/training.hpp"

#include <fmt/format.h>

#include "vnet/fit/search/across_ranks.hpp"
#include "vnet/fit/strategies/as_prepared.hpp"
#include "vnet/fit/strategies/within_budget.hpp"

namespace vnet {

std::optional<Trained> train(Prepared prepared, const SearchJob& job, Notes& notes) {
  require_same_runs(prepared, *job.ranks);
  const auto shared =
      std::make_shared<const Prepared>(own_share_of(std::move(prepared), *job.ranks));
  const Deadline& deadline = job.deadline;
  if (deadline.left() < deadline.seconds / 4) {
    notes.notice(
        {Topic::time_budget},
        fmt::format("reading the data took {:.1f} of the {:g} seconds, so the run will end late",
                    deadline.clock.seconds(), deadline.seconds));
  }
  if (deadline.is_set() && shared->recipe.has_trials) {
    WithinBudget strategy(shared, deadline);
    return search(strategy, job, notes);
  }
  if (deadline.is_set()) {
    notes.notice(
        {Topic::time_budget},
        "the time budget only limits this run, since the config or the data leaves no settings to "
        "try; vnet tune searches around any config");
  }
  AsPrepared strategy(shared);
  return search(strategy, job, notes);
}

Spec spec_after_trials(Prepared prepared, const Device& device, Notes& notes) {
  if (!prepared.recipe.has_trials) return prepared.spec;
  AsPrepared strategy(std::make_shared<const Prepared>(std::move(prepared)));
  strategy.learn(
      {Outcome::End::finished, train_networks(strategy.propose().value(), device, notes)});
  return strategy.propose().value().blend.spec;
}

}  // namespace vnet
