#include "gpu.hpp"
#include "support/process.hpp"
#include "support/references.hpp"

namespace vnet::test {
namespace {

// A small ensemble with an embedding, a running average and early stopping.
constexpr const char* small_ensemble =
    R"( --data "$SOURCE/data/penguins.csv" --target species --seed 1 --epochs 3 --json --set ensemble=2)"
    R"( --set train.average=1 --set data.test=0.2)"
    R"( --set 'layers=["Embedding", {"type": "Linear", "out_features": 8}, "GELU", {"type": "Linear", "out_features": 3}]')";

nlohmann::json run_on(const std::string& backend, const std::string& command) {
  return succeed(on_this_gpu() + "vnet " + command + " --backend " + backend).json();
}

void check_same_number(const nlohmann::json& found, const nlohmann::json& expected) {
  CHECK(found.get<double>() == doctest::Approx(expected.get<double>()).epsilon(1e-4));
}

TEST_CASE_FIXTURE(Scratch, "the reference cases match on cuda") {
  for (const Path& folder : reference_cases()) check_reference_case(folder, "cuda", on_this_gpu());
}

#ifndef VNET_SANITIZED
TEST_CASE_FIXTURE(Scratch, "the reference cases match on cuda with two ranks") {
  for (const Path& folder : reference_cases())
    check_reference_case(folder, "cuda", mpirun(2) + on_this_gpu());
}
#endif

TEST_CASE_FIXTURE(Scratch, "train, cv and tune give cpu's figures") {
  for (const auto& [command, score] : {std::pair<std::string, std::string>("train", "test_loss"),
                                       {"cv --folds 2", "loss"},
                                       {"tune --trials 2", "part_loss"}}) {
    CAPTURE(command);
    check_same_number(run_on("cuda", command + small_ensemble)["metrics"][score],
                      run_on("cpu", command + small_ensemble)["metrics"][score]);
  }
}

TEST_CASE_FIXTURE(Scratch, "a model of IDX bytes from the GPU scores and predicts alike on both") {
  const std::string images = R"( --json --data "$SOURCE/data/digits-images-idx3-ubyte.gz")";
  const std::string labels = R"( --labels "$SOURCE/data/digits-labels-idx1-ubyte.gz")";
  const auto trained = run_on(
      "cuda",
      R"(train --config "$SOURCE/configs/mlp.json" --json --epochs 1 --output m --set require=null)");
  CHECK(trained["simd"] == "cuda");
  const std::string eval = "eval --weights m" + images + labels;
  check_same_number(run_on("cuda", eval)["metrics"]["loss"],
                    run_on("cpu", eval)["metrics"]["loss"]);
  const std::string predict = "predict --weights m --probabilities" + images;
  check_same_number(run_on("cuda", predict)["predictions"].back()["p_8"],
                    run_on("cpu", predict)["predictions"].back()["p_8"]);
}

TEST_CASE_FIXTURE(Scratch, "a checkpoint goes from the GPU to the CPU and back") {
  const std::string train =
      std::string("train") + small_ensemble + " --checkpoint c --resume --epochs ";
  std::ignore = run_on("cuda", train + "1");
  CHECK(run_on("cpu", train + "2")["resumed_from_step"] > 0);
  const auto resumed = run_on("cuda", train + "3");
  CHECK(resumed["warnings"].empty());
  check_same_number(resumed["metrics"]["test_loss"],
                    run_on("cpu", std::string("train") + small_ensemble)["metrics"]["test_loss"]);
}

}  // namespace
}  // namespace vnet::test
