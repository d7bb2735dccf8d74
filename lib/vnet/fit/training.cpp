#include "vnet/fit/training.hpp"

#include <fmt/format.h>

#include "vnet/fit/backtests.hpp"
#include "vnet/fit/search/across_ranks.hpp"
#include "vnet/fit/strategies/as_prepared.hpp"
#include "vnet/fit/strategies/gentle_rate.hpp"
#include "vnet/fit/strategies/within_budget.hpp"

namespace vnet {

namespace {

std::unique_ptr<Strategy> plain_strategy(const SharedPrepared& prepared, const Deadline& deadline,
                                         Notes& notes) {
  if (prepared->tries_rates) return std::make_unique<GentleRate>(prepared, deadline, notes);
  return std::make_unique<AsPrepared>(prepared);
}

}  // namespace

std::optional<Trained> train(Prepared prepared, const SearchJob& job, Notes& notes) {
  require_same_runs(prepared, *job.ranks);
  if (prepared.prepare_backtest) {
    std::optional<Backtests> backtests = run_backtests(prepared, job);
    if (!backtests) return std::nullopt;
    prepared.backtests = std::move(*backtests);
    prepared.prepare_backtest = {};  // which holds the table
  }
  const auto shared =
      std::make_shared<const Prepared>(own_share_of(std::move(prepared), *job.ranks));
  const Deadline& deadline = job.deadline;
  if (deadline.left() < deadline.seconds / 4) {
    notes.notice(
        {Topic::time_budget},
        fmt::format("reading the data took {:.1f} of the {:g} seconds, so the run will end late",
                    deadline.clock.seconds(), deadline.seconds));
  }
  if (deadline.is_set() && shared->recipe.has_trials && !shared->preprocessing.takes_images) {
    WithinBudget strategy(shared, deadline);
    return search(strategy, job, notes);
  }
  if (deadline.is_set()) {
    notes.notice(
        {Topic::time_budget},
        "the time budget only limits this run, since the config or the data leaves no settings to "
        "try; vnet tune searches around any config");
  }
  return search(*plain_strategy(shared, deadline, notes), job, notes);
}

Spec spec_after_trials(Prepared prepared, const Device& device, Notes& notes) {
  const auto strategy =
      plain_strategy(std::make_shared<const Prepared>(std::move(prepared)), {}, notes);
  while (true) {
    const Proposal proposal = strategy->propose().value();
    if (proposal.role == Proposal::Role::model) return proposal.blend.spec;
    strategy->learn({Outcome::End::finished, train_networks(proposal, device, notes)});
  }
}

}  // namespace vnet
