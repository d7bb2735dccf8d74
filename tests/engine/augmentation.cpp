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
  const Feed feed{{1}, {}, {}, std::make_shared<Samples>(samples), true, &alone()};
  Augmenter augmenter({.augment = augmentation}, feed, 1);
  const RowList rows{0};
  std::set<std::vector<float>> seen;
  for (std::uint64_t step = 0; step < 300; ++step) {
    const Samples& varied = augmenter.vary({samples, rows, {}, 1, 0, 1}, rows, step).data;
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

TEST_CASE("a swapped cell comes whole from one donor, as often as asked") {
  constexpr std::size_t rows = 2'000;
  // Each input and each target is the index of its row.
  const auto data = std::make_shared<Samples>();
  data->inputs.resize({2 * rows, 4});
  data->targets.resize({2 * rows, 1});
  for (std::size_t row = 0; row < 2 * rows; ++row) {
    std::fill_n(&data->inputs(row, 0), 4, static_cast<float>(row));
    data->targets(row, 0) = static_cast<float>(row);
  }
  const Feed feed{{rows}, {}, {}, data, true, &alone(), {{0, 2}, {3, 1}}};
  const RowList own = all_rows(rows);
  const Batches::Batch batch{*data, own, {}, rows, 0, 1};
  Augmenter augmenter({.seed = 1, .augment = {.swap = 0.2}}, feed, rows);

  const Samples varied = augmenter.vary(batch, own, 0).data;
  double swapped = 0;
  bool is_sound = true;
  for (std::size_t row = 0; row < rows; ++row) {
    const float* const inputs = &varied.inputs(row, 0);
    const auto index = static_cast<float>(row);
    is_sound = is_sound && inputs[0] == inputs[1] && inputs[0] < rows && inputs[2] == index &&
               varied.targets(row, 0) == index;
    swapped += (inputs[0] != index ? 1 : 0) + (inputs[3] != index ? 1 : 0);
  }
  CHECK(is_sound);
  CHECK(std::abs(swapped / (2 * rows) - 0.2) < 0.025);  // This is four standard errors.
  CHECK(augmenter.vary(batch, own, 1).data.inputs != varied.inputs);
  CHECK(augmenter.vary(batch, own, 0).data.inputs == varied.inputs);
}

}  // namespace
}  // namespace vnet::test
