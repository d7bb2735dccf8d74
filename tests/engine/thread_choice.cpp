#include "vnet/engine/train/thread_choice.hpp"

#include <doctest/doctest.h>

#include <cmath>

namespace vnet::test {
namespace {

// The share of the time that is lost against always taking the best count, on a made-up clock.
double lost_share(ThreadChoice& choice, std::size_t best) {
  double seconds = 0;
  constexpr int bursts = 2'000;
  for (int burst = 0; burst < bursts; ++burst) {
    const double doublings =
        std::log2(static_cast<double>(choice.current()) / static_cast<double>(best));
    const double taken = 0.002 * (1 + std::abs(doublings) / 2);
    choice.record(10, taken);
    seconds += taken;
  }
  return seconds / (0.002 * bursts) - 1;
}

TEST_CASE("the count of threads goes to the quickest, and follows when that changes") {
  ThreadChoice choice(8, 1'000);
  CHECK(lost_share(choice, 1) < 0.03);
  CHECK(lost_share(choice, 4) < 0.2);
  CHECK(lost_share(choice, 4) < 0.03);
}

TEST_CASE("a long step always gets all threads") {
  ThreadChoice choice(8, 1'000'000'000);
  CHECK(lost_share(choice, 8) == doctest::Approx(0));
}

}  // namespace
}  // namespace vnet::test
