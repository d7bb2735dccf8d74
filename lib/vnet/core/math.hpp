#pragma once

#include <cstdint>

/// The C library's exp, log and their kin round differently from one system to the next. These use
/// only operations that IEEE 754 rounds in one way, so they give the same bits everywhere. They are
/// within 3 units in the last place, and treat infinities and NaN as the C library does.
namespace vnet::math {

[[nodiscard]] double exp(double x);
[[nodiscard]] double expm1(double x);
[[nodiscard]] double log(double x);
[[nodiscard]] double log1p(double x);
[[nodiscard]] double sinh(double x);
[[nodiscard]] double asinh(double x);

/// The angle is a share of a full circle, so whole turns drop out exactly.
[[nodiscard]] double sin_of_turns(double turns);
[[nodiscard]] double cos_of_turns(double turns);

/// For a base that is not negative. The error grows with the logarithm of the result.
[[nodiscard]] double pow(double base, double exponent);

/// By squaring, which is exact while the result fits, as powers of ten up to the 22nd do.
[[nodiscard]] constexpr double whole_power(double base, std::uint64_t exponent) {
  double result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result *= base;
    if (exponent > 1) base *= base;
  }
  return result;
}

}  // namespace vnet::math
