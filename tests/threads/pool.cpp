// Also run under ThreadSanitizer.

#include <chrono>
#include <numeric>

#include "vnet/core/parallel.hpp"
#include "vnet/engine/compute/cpu/cpu_backend.hpp"
#include "vnet/use/predictor.hpp"

#include "support/networks.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

TEST_CASE("the pool runs every task once, with more threads than cores and after they slept") {
  cpu::Pool pool(6);
  Random random(5);
  for (int job = 0; job < 2'000; ++job) {
    std::vector<int> runs(random.below(40));
    pool.for_each(runs.size(), random.below(200'000), [&](std::size_t task) { ++runs[task]; });
    REQUIRE(runs == std::vector<int>(runs.size(), 1));
    if (job % 200 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(3));
  }
}

TEST_CASE("every kernel gives the same bytes on several threads") {
  const std::string config = config_with_everything(200, 200);
  for (const cpu::Kernels& kernels : cpu::supported_kernels()) {
    CHECK(train_on_noise(config, 203, 150, *cpu::make_backend(kernels, 3)).tensors ==
          train_on_noise(config, 203, 150, *cpu::make_backend(kernels, 1)).tensors);
  }
}

TEST_CASE_FIXTURE(Scratch, "members train side by side, and threads share a predictor") {
  const Predictor predictor(model_for(clean_table(), {"ensemble=4"}));
  const auto probability = [&](std::size_t i) {
    return predictor.predict({{"size", static_cast<double>(i)}, {"count", 1}, {"colour", "red"}})
        .values.front();
  };
  std::vector<double> shared(200);
  parallel_for(4, shared.size(), [&](std::size_t i, std::size_t) { shared[i] = probability(i); });
  for (std::size_t i = 0; i < shared.size(); ++i) CHECK(shared[i] == probability(i));
}

TEST_CASE("a pipeline finishes in order and throws its earliest error") {
  std::vector<int> held(4);
  std::vector<int> finished;
  int next = 0;
  const Pipeline pipeline{[&](std::size_t worker) { return (held[worker] = next++) < 1'000; },
                          [&](std::size_t worker) {
                            if (held[worker] >= 500)
                              throw Error(Failure::file, "item " + std::to_string(held[worker]),
                                          "none");
                          },
                          [&](std::size_t worker) { finished.push_back(held[worker]); }};
  check_refused(Failure::file, {"item 500"}, [&] { run_in_order(held.size(), pipeline); });
  std::vector<int> expected(500);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(finished == expected);
}

TEST_CASE_FIXTURE(Scratch, "a file of many blocks is read and predicted in order") {
  std::string table = "n,text,y\n";
  constexpr std::size_t rows = 12'000;
  for (std::size_t i = 0; i < rows; ++i) {
    table += std::to_string(i) + ",\"two\nlines, " + std::string(150 + i % 7, 'x') + "\"," +
             (i % 2 == 0 ? "a\n" : "b\n");
  }
  const Words small{R"(layers=[{"type": "Linear", "out_features": 2}])", "data.scale=none",
                    "train.epochs=0", R"(data.features=["n","text"])"};
  std::vector<float> expected(rows);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(plan_for(table, small).input(0) == expected);

  const Model model = model_for(table, small);
  const Words lines = lines_of(predict_for(model, table, {.keep = {"n"}}).text);
  REQUIRE(lines.size() == rows + 1);
  for (std::size_t i = 0; i < rows; ++i) REQUIRE(lines[i + 1].starts_with(std::to_string(i) + ","));
  check_refused(Failure::file, {"line 20002"},
                [&] { std::ignore = predict_for(model, replaced(table, "\n10000,", "\noops,")); });
}

}  // namespace
}  // namespace vnet::test
