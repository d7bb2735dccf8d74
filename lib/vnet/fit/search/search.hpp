#pragma once

#include <functional>

#include "vnet/fit/finish/finish.hpp"
#include "vnet/fit/search/checkpoints.hpp"
#include "vnet/fit/search/strategy.hpp"

namespace vnet {

/// Whoever shows a search's progress. Any part may be empty.
struct Watcher {
  std::function<void(const Proposal&, const Ensemble&)> started{};
  /// Several times a second. False interrupts the search, which then writes a checkpoint.
  std::function<bool(const Proposal&, const Ensemble&)> tick{};
  std::function<void(const Proposal&, const Epoch&)> epoch_done{};
  /// For each contender that is the best so far.
  std::function<void(const Trained&)> improved{};
};

struct SearchJob {
  Device device{};
  Deadline deadline{};
  Watcher watcher{};
  Checkpoints* checkpoints = nullptr;
  Ranks* ranks = &alone();
};

/// Trains what the strategy proposes, and gives the best model. Only that one's findings go into
/// the notes. Gives nothing if it was interrupted.
[[nodiscard]] std::optional<Trained> search(Strategy& strategy, const SearchJob& job, Notes& notes);
/// Only trains one proposal.
[[nodiscard]] Blend train_networks(const Proposal& proposal, const Device& device, Notes& notes);

}  // namespace vnet
