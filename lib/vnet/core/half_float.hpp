#pragma once

#include <cmath>
#include <cstdint>

namespace vnet {

/// The value of IEEE 754's binary16.
[[nodiscard]] inline float half_float(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  float size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VALF : std::nanf("");
  return bits >> 15 != 0 ? -size : size;
}

}  // namespace vnet
