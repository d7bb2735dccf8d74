#pragma once

#include "vnet/fit/search/search.hpp"

namespace vnet {

/// What `vnet train` does with a prepared run. Every rank gets the whole result, or nothing if the
/// run was interrupted.
[[nodiscard]] std::optional<Trained> train(Prepared prepared, const SearchJob& job, Notes& notes);

/// The prepared spec, with the members or the rate that its trials choose.
[[nodiscard]] Spec spec_after_trials(Prepared prepared, const Device& device, Notes& notes);

}  // namespace vnet
