#include <doctest/doctest.h>

#include <set>

#include "vnet/engine/train/augmenter.hpp"

#include "support/scratch.hpp"

namespace vnet::test {
namespace {

// It has two rows of three pixels with two channels, whose values count from 0.
Samples counting_image() {
  Samples samples;
  samples.inputs.resize({1, 12});
  samples.targets = {{5}};
  samples.image = {2, 3, 2};
  std::iota(samples.inputs.begin(), samples.inputs.end(), 0.0F);
  return samples;
}

std::set<std::vector<float>> variations_of(const Samples& samples, Augmentation augmentation) {
  Augmenter augmenter({.augment = augmentation}, samples, 1);
  const RowList rows{0};
  std::set<std::vector<float>> seen;
  for (std::uint64_t step = 0; step < 300; ++step) {
    const Samples& varied = augmenter.vary({samples, rows, {}, 1, 0, 1}, step).data;
    REQUIRE(varied.targets(0, 0) == 5);
    seen.emplace(varied.inputs.begin(), varied.inputs.end());
  }
  return seen;
}

TEST_CASE("a flip mirrors the pixels and keeps the order of their channels") {
  CHECK(variations_of(counting_image(), {.flip = true}) ==
        std::set<std::vector<float>>{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11},
                                     {4, 5, 2, 3, 0, 1, 10, 11, 8, 9, 6, 7}});
}

TEST_CASE("a shift goes every way, and repeats the edge") {
  const auto seen = variations_of(counting_image(), {.shift = 1});
  CHECK(seen.size() == 9);
  CHECK(seen.contains({0, 1, 0, 1, 2, 3, 0, 1, 0, 1, 2, 3}));
  CHECK(seen.contains({8, 9, 10, 11, 10, 11, 8, 9, 10, 11, 10, 11}));
}

TEST_CASE("samples that are no image, or too small a one, are refused") {
  Samples samples = counting_image();
  check_refused(Failure::usage, {"only 2 by 3"}, [&] { variations_of(samples, {.shift = 2}); });
  samples.image = {};
  check_refused(Failure::usage, {"12 inputs"}, [&] { variations_of(samples, {.shift = 1}); });
}

}  // namespace
}  // namespace vnet::test
