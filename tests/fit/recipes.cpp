#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "vnet/core/array.hpp"
#include "vnet/fit/training.hpp"
#include "vnet/model/model.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/spec/members.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

constexpr const char* on_line = " --data data.csv --target y --seed 1 ";

MadeUp parabola(std::size_t rows, double noise) {
  return made_up("x,y", rows, 1, [=](Random& random, std::size_t) {
    const double x = random.normal();
    return fmt::format("{:.3f},{:.3f}", x, x * x + noise * random.normal());
  });
}

TEST_CASE_FIXTURE(Scratch, "the deep candidate is tried only where there is more to learn") {
  const auto tries_deep = [](const MadeUp& table) {
    table.save("data.csv");
    const Config config = Config::parse(
        R"({"seed": 1, "data": {"train": "data.csv", "target": "y"}, "train": {"epochs": 20}})");
    Notes notes;
    bool has_tried = false;
    const auto started = [&](const Proposal& proposal, const Ensemble&) {
      has_tried =
          has_tried || std::ranges::count(proposal.blend.spec.members,
                                          std::optional<std::uint64_t>(0), &MemberSpec::seed) > 0;
    };
    CHECK(vnet::train(prepare(config, {}, notes), {.watcher = {.started = started}}, notes));
    return has_tried;
  };
  CHECK(tries_deep(parabola(200, 0.3)));
  CHECK_FALSE(tries_deep(parabola(200, 30)));
}

TEST_CASE_FIXTURE(Scratch, "the members that trials choose are those that init prints") {
  noisy_line(1'100, 1).save("data.csv");
  const std::string flags = std::string(on_line) + "--epochs 3 ";
  succeed("vnet train --threads 1 --output one" + flags);
  succeed("vnet train --threads 3 --output three" + flags);
  succeed("vnet init --output full.json" + flags);
  succeed("vnet train --config full.json --output repeated");
  CHECK(contents("one") == contents("three"));
  CHECK(contents("one") == contents("repeated"));
  const auto config = nlohmann::json::parse(contents("full.json"));
  CHECK(config["members"].size() == config["ensemble"]);
  CHECK(config["train"]["epochs"] == 3);
  for (const auto& member : config["members"])
    CHECK_FALSE(member.value("train", nlohmann::json::object()).contains("epochs"));
  CHECK_FALSE(succeed("vnet init --set recipe=1" + flags).json().contains("members"));
}

TEST_CASE_FIXTURE(Scratch, "a larger table gets one member on each fold") {
  noisy_line(3'000, 1).save("data.csv");
  const auto config = succeed(std::string("vnet init --epochs 2") + on_line).json();
  std::vector<int> folds;
  for (const auto& member : config["members"]) folds.push_back(member["fold"]);
  CHECK(folds == std::vector{0, 1, 2, 3, 4, 5, 6, 7});
}

TEST_CASE_FIXTURE(Scratch, "choosing among settings does not flatter the fold scores") {
  coin_flips(1'200, 2).save("data.csv");
  const auto scores =
      succeed(std::string("vnet train --json --epochs 3") + on_line).json()["metrics"];
  CHECK(std::abs(scores["fold_auc"].get<double>() - 0.5) < 0.067);  // four standard errors
}

TEST_CASE_FIXTURE(Scratch, "members differ in layers and training, and count by their weights") {
  noisy_line(200, 1).save("data.csv");
  const auto predictions = [](const std::string& first_weight, const std::string& second_weight) {
    write_file(
        "c.json",
        fmt::format(
            R"({{"layers": [{{"type": "Linear", "out_features": 1}}], "members": [{{"weight": {}}},
        {{"weight": {}, "layers": [{{"type": "Linear", "out_features": 4}}, "Tanh", {{"type": "Linear", "out_features": 1}}], "optimizer": "Adam", "loss": "Huber"}}]}})",
            first_weight, second_weight));
    succeed(std::string("vnet train --config c.json --output m") + on_line);
    return Model::load("m").predict_file("data.csv");
  };
  const Array first = predictions("1e6", "1e-6");
  const Array second = predictions("1e-6", "1e6");
  CHECK_FALSE(xt::allclose(first, second, 1e-2));
  CHECK(xt::allclose(predictions("3", "1"), 0.75F * first + 0.25F * second, 1e-4, 1e-4));
}

TEST_CASE_FIXTURE(Scratch, "a target that is never negative gets no negative prediction") {
  made_up("x,y", 300, 1, [](Random& random, std::size_t) {
    const double x = random.normal();
    return fmt::format("{:.3f},{:.3f}", x, std::max(x, 0.0));
  }).save("data.csv");
  for (const std::string recipe : {"--fast", "--epochs 3"}) {
    succeed("vnet train --output m " + recipe + on_line);
    CHECK(xt::amin(Model::load("m").predict_file("data.csv"))() == 0);
  }
}

TEST_CASE_FIXTURE(Scratch,
                  "a learning rate without an optimizer is AdamW's, also for a model of Muon's") {
  parabola(150, 0.1).save("data.csv");
  const auto optimizers = [](const std::string& flags) {
    succeed(std::string("vnet train --epochs 1 --output m") + on_line + flags);
    std::set<std::pair<OptimizerKind, double>> found;
    const Model model = Model::load("m");
    for (const MemberSettings& member : members_of(model.data().spec)) {
      const OptimizerOptions& optimizer = member.training.optimizer;
      if (optimizer.type != OptimizerKind::ridge)
        found.emplace(optimizer.type, optimizer.base_rate());
    }
    return found;
  };
  const std::string rate = "--set optimizer.learning_rate=0.001 ";
  CHECK(optimizers(rate) == std::set{std::pair(OptimizerKind::adamw, 0.001)});
  CHECK(optimizers(rate + "--set optimizer.type=Muon") ==
        std::set{std::pair(OptimizerKind::muon, 0.001)});
  succeed("mv m parent");
  CHECK(optimizers(rate + "--set init_from=parent") ==
        std::set{std::pair(OptimizerKind::adamw, 0.001)});
  CHECK(optimizers("--set init_from=parent --set optimizer=Adam") ==
        std::set{std::pair(OptimizerKind::adam, 0.001)});
}

TEST_CASE_FIXTURE(Scratch, "a network by hand that ends while its loss is falling gets a note") {
  noisy_line(150, 1).save("data.csv");
  const std::string train = std::string("vnet train") + on_line +
                            R"(--set 'layers=[{"type": "Linear", "out_features": 1}]' )";
  check_mentions(succeed(train).err, {"still falling", "--epochs 100"});
  CHECK(succeed(train + "--epochs 100").err.find("still falling") == std::string::npos);
}

TEST_CASE_FIXTURE(Scratch, "a time budget writes the config that repeats its model") {
  noisy_line(1'100, 1).save("data.csv");
  succeed(std::string("vnet train --time-budget 1.5 --output best.safetensors") + on_line);
  succeed("vnet train --config best.tuned.json --output repeated");
  CHECK(contents("best.safetensors") == contents("repeated"));
  check_fails(2, std::string("vnet train --time-budget 1 --fast") + on_line, {"--fast"});
}

TEST_CASE_FIXTURE(Scratch, "a run that is stopped during its trials resumes to the same bytes") {
  noisy_line(1'100, 1).save("data.csv");
  const std::string train = std::string("vnet train --epochs 12 --threads 1") + on_line;
  succeed(train + "--output whole");
  // The watcher stops it at its first look, when the trials have only begun.
  const Config config = Config::parse(
      R"({"seed": 1, "data": {"train": "data.csv", "target": "y"}, "train": {"epochs": 12}})");
  Notes notes;
  Checkpoints checkpoints({.file = "c"}, config, alone());
  const SearchJob job{.watcher = {.tick = [](const Proposal&, const Ensemble&) { return false; }},
                      .checkpoints = &checkpoints};
  CHECK_FALSE(vnet::train(checkpoints.prepare({}, notes), job, notes));
  CHECK(decode_checkpoint(read_safetensors("c")).recipe.value().has_trials);
  CHECK(succeed(train + "--output m --checkpoint c --resume --json").json()["resumed_from_step"] >
        0);
  CHECK(contents("m") == contents("whole"));
}

}  // namespace
}  // namespace vnet::test
