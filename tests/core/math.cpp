// The portable functions against the C library's in extended precision.

#include "vnet/core/math.hpp"

#include <doctest/doctest.h>

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <string>
#include <vector>

#include "vnet/core/digest.hpp"
#include "vnet/core/random.hpp"

namespace vnet::test {
namespace {

struct Function {
  std::string name;
  double (*ours)(double);
  long double (*exact)(long double);
};

std::vector<Function> functions() {
  return {{"exp", math::exp, expl},    {"expm1", math::expm1, expm1l},
          {"log", math::log, logl},    {"log1p", math::log1p, log1pl},
          {"sinh", math::sinh, sinhl}, {"asinh", math::asinh, asinhl}};
}

// Of both signs: a third of any size, a third that exp has room for, and a third near 1.
std::vector<double> arguments() {
  Random random(7);
  std::vector<double> values;
  for (int i = 0; i < 10'000; ++i) {
    const double sign = i % 2 == 0 ? 1 : -1;
    for (const int exponent : {static_cast<int>(random.below(2098)) - 1074,
                               static_cast<int>(random.below(14)) - 4, i % 4 / 2 - 1})
      values.push_back(sign * std::ldexp(1 + random.uniform(), exponent));
  }
  return values;
}

double units_apart(double ours, long double exact) {
  const auto nearest = static_cast<double>(exact);
  if (ours == nearest || (std::isnan(ours) && std::isnan(nearest))) return 0;
  if (!std::isfinite(ours) || !std::isfinite(nearest)) return HUGE_VAL;
  const double size = std::abs(nearest);
  return static_cast<double>(std::abs(ours - exact) / (std::nextafter(size, HUGE_VAL) - size));
}

TEST_CASE("exp, log and their kin are within 3 units in the last place, at the edges too") {
  using Limits = std::numeric_limits<double>;
  std::vector<double> values = arguments();
  for (const double edge : {0.0, 1.0, 40.0, 709.7, 710.3, 745.1, 746.0, Limits::denorm_min(),
                            Limits::max(), Limits::infinity(), Limits::quiet_NaN()})
    values.insert(values.end(), {edge, -edge});
  for (const Function& function : functions()) {
    double worst = 0;
    for (const double x : values)
      worst = std::max(worst, units_apart(function.ours(x), function.exact(x)));
    CHECK_MESSAGE(worst <= 3, function.name);
  }
}

TEST_CASE("sines and cosines are right around the circle, and exact at its quarters") {
  Random random(7);
  long double worst = 0;
  for (int i = 0; i < 10'000; ++i) {
    const double turns = 2 * random.uniform() - 1;
    const long double angle = 2 * std::numbers::pi_v<long double> * turns;
    worst = std::max({worst, std::abs(math::sin_of_turns(turns) - std::sin(angle)),
                      std::abs(math::cos_of_turns(turns) - std::cos(angle))});
  }
  CHECK(worst < 1e-15L);
  CHECK(math::sin_of_turns(1e9 + 0.25) == 1);
  CHECK(math::cos_of_turns(-0.5) == -1);
  CHECK(math::cos_of_turns(0.75) == 0);
}

TEST_CASE("powers") {
  CHECK(math::whole_power(10, 22) == 1e22);
  CHECK(math::pow(2, 0.5) == doctest::Approx(std::numbers::sqrt2).epsilon(1e-15));
  CHECK(math::pow(1e6, -1.5) * 1e9 == doctest::Approx(1).epsilon(1e-14));
  CHECK(math::pow(0, 0) == 1);
  CHECK(math::pow(0, 0.5) == 0);
  CHECK(math::pow(0, -1) == HUGE_VAL);
}

TEST_CASE("the portable functions give the bits that every other machine gives") {
  std::vector<Function> all = functions();
  all.insert(all.end(), {{"sin", math::sin_of_turns, {}}, {"cos", math::cos_of_turns, {}}});
  std::string bytes;
  for (const Function& function : all) {
    for (const double x : arguments()) {
      const auto value = std::bit_cast<std::array<char, sizeof x>>(function.ours(x));
      if (!std::isnan(function.ours(x))) bytes.append(value.data(), value.size());
    }
  }
  CHECK(Digest().add(bytes).hex() == "de6ceb4cc76dd59f");
}

}  // namespace
}  // namespace vnet::test
