#include "vnet/fit/backtests.hpp"

#include "vnet/fit/training.hpp"
#include "vnet/use/runner.hpp"

namespace vnet {
namespace {

// Like trials, they have no epochs to show.
Watcher watcher_of_trials(const Watcher& watcher) {
  if (!watcher.tick) return {};
  return {.tick = [&watcher](Proposal proposal, const Ensemble& ensemble) {
    proposal.role = Proposal::Role::candidates;
    return watcher.tick(proposal, ensemble);
  }};
}

// Nothing if the early rows alone cannot be learned from, as when they lack a class.
std::optional<Prepared> prepare_window(const Prepared& prepared, Fold fold, bool is_quick) try {
  return prepared.prepare_backtest(fold, is_quick);
} catch (const Error& error) {
  if (error.failure() != Failure::usage && error.failure() != Failure::file) throw;
  return std::nullopt;
}

// A window has its own scale of the targets, and the spreads are wanted in the model's.
void add_spreads(std::vector<double>& spreads, const Prepared& window, const Targets& targets) {
  const OutputFrames frames(window.preprocessing);
  const auto& [data, rows] = window.rows.test->sample();
  const bool has_units = frames && !targets.variance_power;
  for (const std::uint32_t row : rows) {
    for (std::size_t i = 0; i < targets.columns.size(); ++i)
      spreads.push_back(has_units ? frames.of(*data, row, i).scale *
                                        window.targets().columns[i].scaling.scale /
                                        targets.columns[i].scaling.scale
                                  : 1);
  }
}

std::optional<Backtests> test_last_folds(std::size_t tested, std::size_t folds,
                                         const Prepared& prepared, const SearchJob& job) {
  Backtests backtests;
  // The latest first, in case a time budget leaves no room for the others.
  for (std::size_t index = folds;
       index-- > folds - tested && job.deadline.left() >= job.deadline.seconds * 0.75;) {
    std::optional<Prepared> window =
        prepare_window(prepared, {index, folds}, job.deadline.is_set());
    if (!window) continue;
    Notes unheard;
    const std::optional<Trained> trained =
        train(std::move(*window),
              {.device = job.device, .watcher = watcher_of_trials(job.watcher), .ranks = job.ranks},
              unheard);
    if (!trained) return std::nullopt;
    Runner(trained->model.data(), job.device)
        .scorer()
        .score(trained->prepared->rows.test,
               [&](const ScoredRow& row) { backtests.predicted.add(row); });
    add_spreads(backtests.spreads, *trained->prepared, prepared.targets());
  }
  return backtests;
}

}  // namespace

std::optional<Backtests> run_backtests(const Prepared& prepared, const SearchJob& job) {
  if (prepared.preprocessing.panel() != nullptr) return test_last_folds(1, 3, prepared, job);
  const std::optional<Backtests> sixths = test_last_folds(3, 5, prepared, job);
  // Three to five times cannot be cut into sixths.
  return sixths && sixths->predicted.size() == 0 ? test_last_folds(1, 2, prepared, job) : sixths;
}

}  // namespace vnet
