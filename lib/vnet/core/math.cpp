#include "vnet/core/math.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

namespace vnet::math {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// The high part has 32 bits, so that its product with any exponent is exact.
constexpr double ln2_high = 0x1.62e42feep-1;
constexpr double ln2_low = 0x1.a39ef35793c76p-33;

// Above this, adding 1 changes nothing.
constexpr double dwarfs_one = 0x1p54;

// 1/first!, 1/(first + step)! and so on.
template <std::size_t Count>
constexpr std::array<double, Count> inverse_factorials(int first, int step) {
  std::array<double, Count> terms{};
  double factorial = 1;
  int reached = 0;
  for (double& term : terms) {
    while (reached < first) factorial *= ++reached;
    term = 1 / factorial;
    first += step;
  }
  return terms;
}

// The even and the odd terms are two chains, which the processor works on side by side.
template <std::size_t Count>
  requires(Count % 2 == 0)
double polynomial(const std::array<double, Count>& terms, double x) {
  const double square = x * x;
  double even = terms[Count - 2];
  double odd = terms[Count - 1];
#pragma GCC unroll 8
  for (std::size_t i = Count - 2; i > 0; i -= 2) {
    even = even * square + terms[i - 2];
    odd = odd * square + terms[i - 1];
  }
  return even + odd * x;
}

double two_to(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

// e^x = 2^exponent * (1 + rest)
struct Exponential {
  int exponent;
  double rest;
};

Exponential exponential(double x) {
  static constexpr auto terms = inverse_factorials<12>(2, 1);
  const int exponent = static_cast<int>(x * std::numbers::log2e + std::copysign(0.5, x));
  const double r = (x - exponent * ln2_high) - exponent * ln2_low;
  return {exponent, r + r * r * polynomial(terms, r)};
}

double sine_after_quarters(double turns, int more_quarters) {
  static constexpr auto sine_terms = inverse_factorials<8>(3, 2);
  static constexpr auto cosine_terms = inverse_factorials<8>(2, 2);
  if (!std::isfinite(turns)) return not_a_number;
  const double quarters = 4 * (turns - std::trunc(turns));
  const double nearest = std::round(quarters);
  const double x = (quarters - nearest) * (std::numbers::pi / 2);
  const int quadrant = (static_cast<int>(nearest) + more_quarters) & 3;
  const double value = quadrant % 2 == 0 ? x - x * (x * x * polynomial(sine_terms, -x * x))
                                         : 1 - x * x * polynomial(cosine_terms, -x * x);
  return quadrant < 2 ? value : -value;
}

}  // namespace

double exp(double x) {
  if (!(x < 710)) return x + infinity;
  if (x < -746) return 0;
  const auto [exponent, rest] = exponential(x);
  // In two steps, since 2^exponent alone may be out of range where the result is not.
  return (1 + rest) * two_to(exponent / 2) * two_to(exponent - exponent / 2);
}

double expm1(double x) {
  if (!(std::abs(x) < 40)) return exp(x) - 1;
  const auto [exponent, rest] = exponential(x);
  return (two_to(exponent) - 1) + two_to(exponent) * rest;
}

// With x = 2^exponent * (1 + f) and s = f / (2 + f), ln(1 + f) = 2s + 2s^3/3 + 2s^5/5 + ..., and
// 2s = f - sf.
double log(double x) {
  static constexpr std::array terms{2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,  2.0 / 11,
                                    2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21};
  if (!(x > 0)) return x == 0 ? -infinity : not_a_number;
  if (x == infinity) return x;
  int exponent = 0;
  double fraction = std::frexp(x, &exponent);
  if (fraction < std::numbers::sqrt2 / 2) {
    fraction *= 2;
    --exponent;
  }
  const double f = fraction - 1;
  const double s = f / (2 + f);
  const double correction = s * (f - s * s * polynomial(terms, s * s));
  return exponent * ln2_high + (f - (correction - exponent * ln2_low));
}

double log1p(double x) {
  const double sum = 1 + x;
  if (!(sum > 0 && sum < dwarfs_one)) return log(sum);
  return log(sum) + (x - (sum - 1)) / sum;  // what rounding took from the sum, times the slope
}

double sinh(double x) {
  const double size = std::abs(x);
  if (!(size < 40)) {
    const double root = exp(size / 2);
    return std::copysign(root / 2 * root, x);
  }
  const double rise = expm1(size);
  return std::copysign((rise + rise / (rise + 1)) / 2, x);
}

double asinh(double x) {
  const double size = std::abs(x);
  if (size > dwarfs_one) return std::copysign(log(size) + std::numbers::ln2, x);
  return std::copysign(log1p(size + x * x / (1 + std::sqrt(1 + x * x))), x);
}

double sin_of_turns(double turns) { return sine_after_quarters(turns, 0); }

double cos_of_turns(double turns) { return sine_after_quarters(turns, 1); }

double pow(double base, double exponent) {
  if (exponent == 0 || base == 1) return 1;
  return exponent == 1 ? base : exp(exponent * log(base));
}

}  // namespace vnet::math
