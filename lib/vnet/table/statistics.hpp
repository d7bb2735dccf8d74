#pragma once

#include <span>

#include "vnet/features/preprocessing.hpp"

// The values must not be empty, and for a quantile none may be NaN.
namespace vnet {

/// The mean and the standard deviation.
[[nodiscard]] Scaling standard_scaling(std::span<const double> values);

/// Interpolated as NumPy does.
[[nodiscard]] double quantile(std::span<const double> values, double share);

}  // namespace vnet
