#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <numeric>

#include "vnet/data/features/encoder.hpp"

namespace vnet::test {
namespace {

// A number from 10 to 30 with all the blocks that one can have, which are set out of order.
Feature number_with_every_block() {
  Feature number{.name = "x", .fill = 18, .lowest = 10, .highest = 30};
  number.set(block::Marks{{"<", ">"}});
  number.set(block::GapFlag{});
  number.set(block::Scaled{{20, 4}, 3});
  number.set_trend(-1, 1, TrendExtent::beyond_range);
  number.set_bin_edges({10, 14, 30});
  return number;
}

Preprocessing category_number_and_exposure() {
  Feature shop{
      .name = "shop", .kind = ColumnKind::category, .categories = {"a"}, .rare = {"b", "c"}};
  shop.set_embedded(false);
  const Feature years{.name = "years", .blocks = {block::LogExposure{2}}};
  const auto means = std::make_shared<TargetMeans>(Array{{2, 0, 0.25F, 0.75F}});
  return {.features = {shop, number_with_every_block(), years},
          .joint_blocks = {block::TargetEncoding{{0}, means}}};
}

std::vector<float> inputs_for(const Preprocessing& preprocessing, std::array<double, 3> values) {
  std::vector<float> inputs(preprocessing.width());
  Encoder(preprocessing).encode_row(values, {}, inputs);
  return inputs;
}

TEST_CASE("inputs come feature by feature in the order of the blocks' types, and joint ones last") {
  const Preprocessing preprocessing = category_number_and_exposure();
  // The number is clamped to 30, which scales to 2.5 before the soft bound of 3.
  const auto scaled = static_cast<float>(2.5 / std::hypot(1, 2.5 / 3));
  CHECK(inputs_for(preprocessing, {2, 40, 2}) ==
        std::vector<float>{0, 1, scaled, 2, 0, 0.5F, 0, 0, 0, 0, 0.25F, 0.75F});
  const InputLayout layout(preprocessing);
  CHECK(std::array{layout.start_of(1), layout.start_of(2), layout.start_of(3), layout.width()} ==
        std::array<std::size_t, 4>{2, 9, 10, 12});
}

TEST_CASE("a number's blocks give back the number, and its derivative, also beyond its range") {
  const Preprocessing preprocessing = category_number_and_exposure();
  const InputLayout layout(preprocessing);
  const std::vector<float> gradient{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  const auto sum_at = [&](double value) {
    const std::vector<float> inputs = inputs_for(preprocessing, {0, value, value});
    return std::inner_product(inputs.begin(), inputs.end(), gradient.begin(), 0.0);
  };
  for (const double value : {3.0, 12.0, 21.0, 55.0}) {
    CAPTURE(value);
    const std::vector<float> inputs = inputs_for(preprocessing, {0, value, value});
    double derivative = 0;
    for (const std::size_t feature : {1, 2}) {
      CHECK(decode(layout.blocks_of(feature), inputs.data()) == doctest::Approx(value));
      derivative += derivative_by(layout.blocks_of(feature), value, gradient.data());
    }
    CHECK(derivative ==
          doctest::Approx((sum_at(value + 0.02) - sum_at(value - 0.02)) / 0.04).epsilon(1e-3));
  }
  const std::vector<float> unknown = inputs_for(preprocessing, {-1, missing_value, 1});
  CHECK(decode(layout.blocks_of(0), unknown.data()) == -1);
  CHECK(std::isnan(decode(layout.blocks_of(1), unknown.data())));
}

}  // namespace
}  // namespace vnet::test
