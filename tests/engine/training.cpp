

#include "vnet/data/dataset/rows.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/engine/train/loop.hpp"
#include "vnet/engine/train/trainer.hpp"

#include "support/allocations.hpp"
#include "support/networks.hpp"
#include "support/scratch.hpp"

namespace vnet::test {
namespace {

struct SmallRun {
  Spec spec;
  Sequential network;
  Rows samples;
  std::unique_ptr<Backend> backend = make_backend({});
  Loop loop;

  explicit SmallRun(const std::string& config, std::size_t rows = 10)
      : spec(spec_of(config)),
        network(make_network(spec.layers, {.inputs = 3})),
        samples(zero_class(rows)),
        loop(network, *backend, spec.training, samples.feed()) {}

  static Rows zero_class(std::size_t rows) {
    Random random(4);
    const auto data = std::make_shared<Dataset>();
    data->inputs = random_array(rows, 3, random);
    data->targets = xt::zeros<float>({rows, std::size_t{1}});
    data->has_class_indices = true;
    return {data, all_rows(rows)};
  }

  /// Runs with the given validation losses, one an epoch.
  void run_with(const std::vector<double>& losses) {
    loop.run({.validate = [&] {
      const double loss = losses.at(loop.state().history.size());
      return Validation{{{"val_loss", loss}}, loss, loss};
    }});
    loop.finish();
  }
};

std::string small_config(const std::string& rest) {
  return R"({"layers": [{"type": "Linear", "out_features": 2}], )" + rest + "}";
}

#ifndef VNET_SANITIZED
TEST_CASE("a step allocates nothing, across the end of an epoch too") {
  const std::size_t at_start = allocations();
  SmallRun run(config_with_everything(128, 128), 300);
  run.loop.step();  // starts the threads
  const std::size_t before = allocations();
  for (int step = 0; step < 5; ++step) run.loop.step();
  const std::size_t after = allocations();
  CHECK(before > at_start);
  CHECK(after == before);
}
#endif

TEST_CASE("each schedule follows its formula") {
  const auto rate = [](const std::string& keys, std::uint64_t step) {
    const Spec spec = spec_of(small_config(R"("optimizer": {"learning_rate": 1, )" + keys + "}"));
    return doctest::Approx(
        learning_rate(spec.training.optimizer, {.steps_per_epoch = 10, .epochs = 22}, step, 0));
  };
  CHECK(rate(R"("lr_decay": 0.5)", 6) == 0.25);
  CHECK(rate(R"("schedule": "cosine")", 0) == 1);
  CHECK(rate(R"("schedule": "cosine")", 110) == 0.5);
  CHECK(rate(R"("schedule": {"type": "cosine", "warmup": 2, "min_rate": 0.2})", 4) == 0.25);
  CHECK(rate(R"("schedule": {"type": "cosine", "warmup": 2, "min_rate": 0.2})", 120) == 0.6);
  CHECK(rate(R"("schedule": "step")", 99) == 1);
  CHECK(rate(R"("schedule": "step")", 100) == 0.1);
  CHECK(rate(R"("schedule": {"type": "exponential", "factor": 0.5})", 35) == 0.125);
  CHECK(rate(R"("schedule": {"type": "exponential", "factor": 0.5, "min_rate": 0.2})", 35) == 0.2);
}

TEST_CASE("plateau cuts the rate once its patience is passed") {
  SmallRun run(small_config(
      R"("optimizer": {"learning_rate": 1, "schedule": {"type": "plateau", "patience": 1, "factor": 0.5}}, "train": {"epochs": 8})"));
  run.run_with({5, 4, 4, 4, 4, 4, 1, 1});
  std::vector<double> rates;
  for (const Epoch& epoch : run.loop.state().history) rates.push_back(epoch.learning_rate);
  CHECK(rates == std::vector<double>{1, 1, 1, 1, 0.5, 0.5, 0.25, 0.25});
}

TEST_CASE("early stopping ends with the weights of the best epoch") {
  SmallRun stopped(small_config(
      R"("train": {"epochs": 9, "early_stopping": {"patience": 3, "min_delta": 0.1}})"));
  stopped.run_with({5, 4, 3.95, NAN, 6, 0});
  SmallRun two_epochs(small_config(R"("train": {"epochs": 2})"));
  two_epochs.run_with({0, 0});
  CHECK(stopped.loop.state().history.size() == 5);
  CHECK(stopped.loop.state().stopping.epoch == 2);
  CHECK(stopped.network.state_dict() == two_epochs.network.state_dict());
}

TEST_CASE("with a tolerance, early stopping keeps the last epoch that is near the best") {
  SmallRun run(small_config(
      R"("train": {"epochs": 9, "early_stopping": {"patience": 2, "tolerance": 0.1}})"));
  run.run_with({5, 4, 4.5, 4.3, 4.6, 4.7, 0});
  CHECK(run.loop.state().history.size() == 6);
  CHECK(run.loop.state().stopping.epoch == 4);
  CHECK(BestScore{0.9}.tolerate(0.895, true, 0.1, 2));
  CHECK_FALSE(BestScore{0.9}.tolerate(0.88, true, 0.1, 2));
}

TEST_CASE("the kept weights are the running average of the steps' weights") {
  const auto weights_after = [](const std::string& keys) {
    SmallRun run(small_config(R"("optimizer": {"learning_rate": 1}, "train": {"shuffle": false, )" +
                              keys + "}"));
    run.run_with({0, 0});
    return run.network.state_dict().at("0.weight");
  };
  const Tensor first = weights_after(R"("epochs": 1)");
  const Tensor second = weights_after(R"("epochs": 2)");
  CHECK(xt::allclose(weights_after(R"("epochs": 2, "average": 0.125)"),
                     Tensor((first + 8 * second) / 9), 1e-5, 1e-6));
}

TEST_CASE("Trainer refuses targets that do not fit") {
  Sequential network = network_of(R"([{"type": "Linear", "out_features": 3}])", 1);
  check_refused(Failure::usage, {"(2, 1)", "3 outputs"},
                [&] { Trainer({}).fit(network, {{1}, {2}}, {{0}, {3}}); });
  check_refused(Failure::usage, {"(1, 1)", "2 rows"},
                [&] { Trainer({}).fit(network, {{1}, {2}}, {{0}}); });
}

}  // namespace
}  // namespace vnet::test
