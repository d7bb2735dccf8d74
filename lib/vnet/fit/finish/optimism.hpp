#pragma once

#include "vnet/fit/blend.hpp"

namespace vnet {

/// A network keeps the epoch that suits its held-out rows best, so it errs less on them than on new
/// rows. Returns the factor between the two, which is at least 1.
[[nodiscard]] double epoch_optimism(const Blend& blend);

}  // namespace vnet
