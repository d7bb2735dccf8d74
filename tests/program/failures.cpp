// Each exit code, and what a failure leaves behind.

#include <tuple>

#include "vnet/model/file/model_file.hpp"
#include "vnet/model/model_data.hpp"

#include "support/process.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

struct WithModel : Scratch {
  std::string train = "vnet train --data t.csv --target y --epochs 2 --output m ";
  std::string before;

  WithModel() {
    write_file("t.csv", clean_table());
    succeed(train + "--seed 1");
    before = contents("m");
  }
};

TEST_CASE_FIXTURE(WithModel, "wrong usage is exit 2") {
  check_fails(2, "VNET_SEED=x " + train, {"VNET_SEED"});
  check_fails(2, "vnet trian", {"\"train\""});
  check_fails(2, train + "--epoch 3", {"--epochs"});
  check_fails(2, train + "--threads 0", {"--threads"});
  check_fails(2, train + "--seed x", {"seed cannot be"});
  check_fails(2, "VNET_SIMD=mmx " + train, {"VNET_SIMD"});
  check_fails(2, "vnet train", {"--data"});
  check_fails(2, "vnet train --config none.json", {"none.json"});
  check_fails(2, "vnet eval --data t.csv", {"--weights"});
  check_fails(2, "vnet eval --weights m", {"--data"});
  check_fails(2, "vnet predict --weights m --data t.csv --set data.scale=none",
              {"already trained"});
  check_fails(2, "vnet predict --weights m --data t.csv --keep nope", {"--keep", "\"size\""});
  write_file("c.json", R"({"layers": [{"type": "DenseLayer", "n_inputs": 9, "n_neurons": 2}]})");
  check_fails(2, train + "--config c.json",
              {"error: c.json: layers[0].n_inputs is 9, but the data gives 5 values"});
  const auto json = shell(train + "--nonsense --json").json();
  CHECK(json["error"]["code"] == 2);
  CHECK(json["error"].size() == 3);
}

TEST_CASE_FIXTURE(WithModel, "an output never overwrites an input or another output") {
  check_fails(2, train + "--output ./t.csv", {"would overwrite"});
  check_fails(2, "ln -s t.csv link; " + train + "--log link", {"would overwrite"});
  check_fails(2, train + "--report m", {"both go to"});
  check_fails(2, train + "--set init_from=m", {"would overwrite m"});
  check_fails(2, "vnet predict --weights m --data - --output t.csv < t.csv", {"would overwrite"});
  check_fails(2, "vnet eval --weights m --data t.csv --junit m", {"would overwrite"});
  CHECK(contents("t.csv") == clean_table());
  CHECK((contents("m") == before));
}

TEST_CASE_FIXTURE(WithModel, "a missing or unwritable file is exit 3, found before training") {
  check_fails(3, train + "--data none.csv", {"cannot read none.csv"});
  check_fails(3, train + "--data .", {"not a folder"});
  check_fails(3, train + "--epochs 1000000000 --output t.csv/a/m",
              {"cannot make the folder of t.csv/a/m"});
  check_fails(3, train + "--epochs 1000000000 --output /proc/m", {"cannot write /proc/m"});
  check_fails(3, "vnet inspect t.csv", {"t.csv", "not a safetensors file"});
  check_fails(3, "vnet predict --weights m --data t.csv > /dev/full",
              {"standard output", "no space"});
}

TEST_CASE_FIXTURE(WithModel, "a full disk leaves the earlier model and checkpoint whole") {
  succeed(train + "--seed 1 --checkpoint c --set optimizer=SGD --output other");
  const std::string checkpoint = contents("c");
  check_fails(3, "ulimit -f 20; " + train + "--seed 2", {"cannot write m", "free some space"});
  check_fails(
      3,
      "ulimit -f 20; " + train + "--seed 1 --checkpoint c --set optimizer=SGD --epochs 3 --resume",
      {"cannot write c"});
  CHECK((contents("m") == before));
  CHECK((contents("c") == checkpoint));
  CHECK(files() == Words{"c", "m", "other", "t.csv"});
}

TEST_CASE_FIXTURE(WithModel, "two runs writing one output leave one of their models") {
  succeed(train + "--seed 2 --output second");
  const std::string racing = train + "--checkpoint-every 0 --seed ";
  for (int round = 0; round < 5; ++round) {
    Process first(racing + "1");
    succeed(racing + "2");
    CHECK(first.wait().code == 0);
    CHECK((contents("m") == before || contents("m") == contents("second")));
  }
}

TEST_CASE_FIXTURE(Scratch, "any flipped bit or cut in a model is caught") {
  const std::string model = model_bytes_for(table_with({"1", "2.5"}),
                                            {R"(layers=[{"type": "Linear", "out_features": 2}])"});
  std::size_t accepted = 0;
  const auto try_reading = [&](std::string_view bytes) {
    try {
      std::ignore = decode_model(decode_safetensors(std::string(bytes)));
      ++accepted;
    } catch (const Error& error) {
      CHECK(error.failure() == Failure::file);
    }
  };
  for (std::size_t at = 0; at < model.size(); ++at) {
    std::string flipped = model;
    flipped[at] = static_cast<char>(flipped[at] ^ (1 << at % 8));
    try_reading(flipped);
    try_reading(model.substr(0, at));
  }
  try_reading(model + '\0');
  CHECK(accepted == 0);

  write_file("flipped", model.substr(0, model.size() - 1) + static_cast<char>(model.back() ^ 1));
  check_fails(3, "vnet inspect flipped", {"flipped", "checksum"});
  write_file("newer", replaced(model, R"(\"format\":4)", R"(\"format\":5)"));
  check_fails(3, "vnet inspect newer", {"format 5", "upgrade"});
}

TEST_CASE_FIXTURE(WithModel, "divergence is exit 4, at its step") {
  const std::string wild =
      "vnet train --data t.csv --target size --output m --set optimizer=SGD "
      "--set optimizer.learning_rate=1e30 --epochs ";
  check_fails(4, wild + "1000000000", {"epoch 2, at step 2", "optimizer.learning_rate"});
  check_fails(4, wild + "1", {"epoch 1", "final weights"});
  CHECK((contents("m") == before));
}

TEST_CASE_FIXTURE(WithModel, "too little memory and an absent back end are exit 5") {
  check_fails(5, "CUDA_VISIBLE_DEVICES= " + train + "--backend cuda", {"cuda"});
  check_fails(
      5,
      train +
          R"(--set 'layers=[{"type": "Linear", "out_features": 1e3}, "ReLU", {"type": "Linear", "out_features": 1e4}, "ReLU",
                                           {"type": "Linear", "out_features": 1e7}]')",
      {"layers[4] needs", "GB"});
#ifndef VNET_SANITIZED  // whose shadow memory does not fit under a limit
  write_file("huge", idx_bytes(0x08, {2'000'000, 784}, ""));
  write_file("labels", idx_bytes(0x08, {2'000'000}, std::string(2'000'000, 1)));
  check_fails(
      5, "truncate -s 2G huge; ulimit -v 1048576; cat huge | vnet train --data - --labels labels",
      {"standard input needs 2.0 GB", "save the data to a file"});
  check_fails(5,
              "(echo a,y; yes 1,2 || true) | head -c 1M > big.csv; truncate -s 2G big.csv; ulimit "
              "-v 1048576; vnet train --data - --target y < big.csv",
              {"standard input needs"});
  check_fails(5, "ulimit -v 150000; " + train + "--backend blas", {"blas"});
#endif
}

}  // namespace
}  // namespace vnet::test
