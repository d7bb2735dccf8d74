#pragma once

#include <cstdint>
#include <optional>

#include "vnet/fit/prepare/prepare.hpp"
#include "vnet/fit/search/ensemble.hpp"

// What ranks tell each other apart from gradients and predictions.
namespace vnet {

/// A fresh seed, or `known`; in either case the leading rank's.
[[nodiscard]] std::uint64_t agreed_seed(Ranks& ranks, std::optional<std::uint64_t> known);

/// Refuses ranks whose runs differ in their config or their rows.
void require_same_runs(const Prepared& prepared, Ranks& ranks);
/// For a lone network, which all ranks train together: without the rows that others own.
[[nodiscard]] Prepared own_share_of(Prepared prepared, Ranks& ranks);
/// For an ensemble, whose members each train on one rank: brings those of other ranks up to date.
void exchange_members(Ensemble& ensemble, Ranks& ranks, Ensemble::Parts parts);

}  // namespace vnet
