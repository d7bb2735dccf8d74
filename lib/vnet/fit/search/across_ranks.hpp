#pragma once

#include <cstdint>
#include <optional>

#include "vnet/fit/prepare/plan.hpp"
#include "vnet/fit/search/ensemble.hpp"

// What ranks tell each other apart from gradients and predictions.
namespace vnet {

/// A fresh seed, or `known`; in either case the leading rank's.
[[nodiscard]] std::uint64_t agreed_seed(Ranks& ranks, std::optional<std::uint64_t> known);

/// Refuses ranks whose plans differ in their config or their rows.
void require_same_plans(Plan& plan, Ranks& ranks);

/// For a lone network, which all ranks train together: frees the rows that others own.
void keep_own_share(Plan& plan, Ranks& ranks);

/// For an ensemble, whose members are spread whole: brings those of other ranks up to date.
void exchange_members(Ensemble& ensemble, Ranks& ranks, Ensemble::Parts parts);

}  // namespace vnet
