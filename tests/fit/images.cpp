#include <doctest/doctest.h>

#include "support/process.hpp"

namespace vnet::test {
namespace {

constexpr const char* on_digits =
    " --data $SOURCE/data/digits-images-idx3-ubyte.gz --labels "
    "$SOURCE/data/digits-labels-idx1-ubyte.gz --seed 1 ";

TEST_CASE_FIXTURE(Scratch, "augmented training follows from the seed, whatever the threads") {
  const std::string train =
      std::string("vnet train") + on_digits + "--set hidden_layers=[32] --epochs 2 ";
  const std::string augment = R"(--set 'train.augment={"shift": 1, "flip": true}' )";
  succeed(train + augment + "--threads 1 --output one");
  succeed(train + augment + "--threads 2 --output two");
  succeed(train + "--output plain");
  CHECK(contents("one") == contents("two"));
  const std::string predict =
      "vnet predict --probabilities --data $SOURCE/data/digits-images-idx3-ubyte.gz --weights ";
  CHECK(succeed(predict + "one").out != succeed(predict + "plain").out);
  check_fails(2, train + augment + "--set data.scale=standard", {"one scale"});
}

TEST_CASE_FIXTURE(Scratch, "the recipe drops the augmentations that spoil small digits" *
                               doctest::skip(is_sanitized)) {
  succeed(std::string("vnet train") + on_digits + "--set data.scale=16 --epochs 6 --output m");
  const auto members = succeed("vnet inspect m --json").json()["config"]["members"];
  REQUIRE(members.size() >= 2);
  const auto heaviest = *std::ranges::max_element(
      members, {}, [](const auto& member) { return member.value("weight", 1.0); });
  CHECK(heaviest["train"]["augment"] == nlohmann::json{{"shift", 0}, {"flip", false}});
  CHECK(members.size() < 4);
}

}  // namespace
}  // namespace vnet::test
