// Checkpoints and starting weights.

#include <fmt/format.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "vnet/model/file/checkpoint.hpp"

#include "support/made_up.hpp"
#include "support/networks.hpp"
#include "support/process.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

namespace fs = std::filesystem;

struct WithRun : Scratch {
  std::string train = "vnet train --config run.json --quiet ";

  WithRun() {
    succeed(R"(cp "$SOURCE"/data/digits-* .)");
    write_file(
        "run.json",
        R"({"data": {"train": {"images": "digits-images-idx3-ubyte.gz", "labels": "digits-labels-idx1-ubyte.gz"}, "validation": 0.2},
      "layers": [{"type": "Linear", "out_features": 128}, "BatchNorm", "ReLU", "Dropout", {"type": "Linear", "out_features": 10}],
      "optimizer": {"type": "AdamW", "learning_rate": 0.01, "schedule": {"type": "plateau", "patience": 0, "warmup": 1}},
      "train": {"epochs": 12, "batch_size": 64, "early_stopping": {"patience": 6}}, "metrics": ["accuracy"]})");
  }
};

TEST_CASE_FIXTURE(WithRun,
                  "a run that is killed and resumed ends with the bytes of one that was not") {
  auto whole = succeed(train + "--seed 5 --output whole --json").json();
  const auto checkpoint = [] { return fs::exists("c") ? contents("c") : ""; };
  Random random(9);
  for (int round = 0; round < 4; ++round) {
    const std::string before = checkpoint();
    Process run(
        fmt::format("exec {} --seed 5 --resume --checkpoint c --checkpoint-every 0 --threads {}",
                    train, 1 + round % 2));
    wait_until([&] { return checkpoint() != before || fs::exists("run.safetensors"); });
    std::this_thread::sleep_for(std::chrono::microseconds(random.below(8'000)));
    run.signal(SIGKILL);
  }
  auto resumed = succeed(train + "--resume --checkpoint c --output resumed --json")
                     .json();  // the seed is the checkpoint's
  CHECK(resumed["resumed_from_step"] > 0);
  CHECK(resumed["warnings"].empty());
  CHECK((contents("resumed") == contents("whole")));
  for (auto* run : {&whole, &resumed}) {
    for (auto& epoch : (*run)["history"]) epoch.erase("seconds");
  }
  CHECK(resumed["history"] == whole["history"]);
}

TEST_CASE_FIXTURE(WithRun, "SIGINT and SIGTERM write a checkpoint") {
  for (const int signal : {SIGINT, SIGTERM}) {
    fs::remove("log");
    Process run("exec " + train +
                "--resume --epochs 1000000 --set train.early_stopping=null --log log");
    wait_until([] { return fs::exists("log"); });
    run.signal(signal);
    const Finished ended = run.wait();
    CHECK(ended.code == 128 + signal);
    check_mentions(ended.err, {"run.safetensors.checkpoint", "--resume"});
    CHECK(ended.err.find("warning") == std::string::npos);
  }
  check_fails(3, "vnet predict --data - --weights run.safetensors.checkpoint",
              {"a checkpoint, not a model"});
  CHECK_FALSE(fs::exists("run.safetensors"));
}

TEST_CASE_FIXTURE(WithRun, "more epochs continue a finished run, unless its schedule spans them") {
  succeed(train + "--seed 1 --epochs 3 --output whole && " + train +
          "--seed 1 --epochs 2 --checkpoint c");
  CHECK(succeed(train + "--epochs 3 --checkpoint c --resume --json").json()["resumed_from_step"] ==
        2 * 23);
  CHECK((contents("run.safetensors") == contents("whole")));

  const std::string cosine =
      train + "--seed 1 --set optimizer.schedule=cosine --checkpoint d --resume --json --epochs ";
  check_mentions(succeed(cosine + "1").json()["notices"].dump(), {"no checkpoint", "afresh"});
  check_mentions(succeed(cosine + "2").err, {"another config"});
}

TEST_CASE_FIXTURE(Scratch, "a checkpoint that cannot be used is set aside with the reason") {
  write_file("t.csv", clean_table());
  write_file("u.csv", replaced(clean_table(), "1.5,7,red", "1.5,7,blue"));
  const std::string train =
      "vnet train --data t.csv --target y --seed 1 --epochs 3 --set optimizer=SGD --output m "
      "--json ";
  succeed(train + "--checkpoint kept");
  const std::string kept = contents("kept");
  const auto check_set_aside = [&](const std::string& checkpoint, const std::string& flags,
                                   const std::string& reason) {
    write_file("m.checkpoint", checkpoint);
    const Finished run = succeed(train + flags);
    check_mentions(run.err, {"warning: ", "m.checkpoint.old", reason});
    CHECK(run.json()["resumed_from_step"] == 0);
    CHECK((contents("m.checkpoint.old") == checkpoint));
    CHECK_FALSE(fs::exists("m.checkpoint"));
  };
  check_set_aside(kept, "", "--resume was not given");
  check_set_aside(kept, "--resume --seed 2", "another seed");
  check_set_aside(kept, "--resume --set optimizer.momentum=0.5", "another config");
  check_set_aside(kept, "--resume --data u.csv", "other data");
  check_set_aside(kept, "--resume --epochs 2", "further on");
  check_set_aside(kept.substr(0, kept.size() / 2), "--resume", "cut off");
}

TEST_CASE_FIXTURE(Scratch,
                  "a model is fine-tuned with its preprocessing, classes and frozen layers") {
  write_file("first.safetensors", model_bytes_for(clean_table(), {"ensemble=1"}));
  write_file("few.csv", "colour,size,count,y\nred,100,1,yes\nred,200,2,yes\n");
  succeed("vnet init --data few.csv --set init_from=first.safetensors --output tune.json");
  succeed("vnet train --config tune.json --set layers.0.trainable=false");
  const Model first = Model::load("first.safetensors");
  const Model tuned = Model::load("tune.safetensors");
  CHECK(tuned.classes() == first.classes());
  CHECK(tuned.data().preprocessing.features[0].input_scaling() ==
        first.data().preprocessing.features[0].input_scaling());
  CHECK(tuned.tensors().at("0.weights") == first.tensors().at("0.weights"));
  CHECK(tuned.tensors().at("2.weights") != first.tensors().at("2.weights"));
  check_fails(2, "vnet train --config tune.json --set layers.2.n_neurons=9",
              {"\"2.weights\" has the shape (128, 128)", "(128, 9)"});
  check_fails(2, "vnet train --config tune.json --target colour", {"init_from"});
}

TEST_CASE_FIXTURE(Scratch,
                  "PyTorch's weights are imported, but no default that differs is guessed") {
  write_file(
      "torch.safetensors",
      encode_safetensors(HostTensors(Tensors{{"0.weight", {{1, -2}}}, {"0.bias", {0.5F}}}), {}));
  write_file("t.csv", "a,b,y\n3,1,0.5\n0,1,1.5\n");
  write_file(
      "import.json",
      R"({"data": {"train": "t.csv", "target": "y", "scale": "none"}, "init_from": "torch.safetensors",
                                "layers": [{"type": "DenseLayer", "n_neurons": 1}, "LeakyReLU"], "train": {"epochs": 0}})");
  check_fails(2, "vnet train --config import.json", {"LeakyReLU", "0.01"});
  succeed("vnet train --config import.json --set layers.1.alpha=0.5 --strict");
  CHECK(succeed("vnet predict --config import.json --data t.csv").out ==
        "prediction\n1.5\n-0.75\n");
  check_fails(2, R"(vnet train --config import.json --set 'layers=["Tanh"]')",
              {"no layer takes", "\"0.bias\""});
  check_fails(3, "vnet inspect torch.safetensors", {"init_from"});
}

struct WithCheckpoint : Scratch {
  std::string train =
      R"(vnet train --data data.csv --target y --seed 1 --set data.test=0.2 --set data.validation=0.2 )"
      R"(--set 'layers=[{"type":"Linear","out_features":4},"Tanh",{"type":"Linear","out_features":1}]' )";

  WithCheckpoint() {
    noisy_line(300, 1).save("data.csv");
    succeed(train + "--epochs 3 --checkpoint c --output early");
  }
};

TEST_CASE_FIXTURE(WithCheckpoint, "a checkpoint is a model for inspect and init_from") {
  const auto about = succeed("vnet inspect --json c").json();
  CHECK(about["checkpoint"]["epochs"] == 3);
  CHECK(about["features"] == succeed("vnet inspect --json early").json()["features"]);
  succeed("vnet train --data data.csv --seed 1 --set init_from=c --epochs 0 --output m");
  CHECK(Model::load("m").predict_file("data.csv") == Model::load("early").predict_file("data.csv"));
}

TEST_CASE_FIXTURE(WithCheckpoint,
                  "a run resumes as it was recorded if this release would prepare it differently") {
  // As a release would have written it that scaled a column in another way.
  Checkpoint checkpoint = decode_checkpoint(read_safetensors("c"));
  checkpoint.run.value().model.preprocessing.features.front().set(block::Scaled{{7, 1}});
  checkpoint.identity.rows = "of another release";
  const std::string bytes = encode_checkpoint(checkpoint);
  const auto resume = [&](const std::string& flags) {
    write_file("c", bytes);
    return succeed(train + "--epochs 6 --checkpoint c --resume --json --output m " + flags).json();
  };
  const auto run = resume("");
  CHECK(run["resumed_from_step"] > 0);
  CHECK(run["epochs"] == 6);
  const Model model = Model::load("m");
  CHECK(model.data().preprocessing.features.front().input_scaling().center == 7);
  CHECK(model.data().provenance.value().rule.test.limit ==
        checkpoint.run.value().model.provenance.value().rule.test.limit);

  CHECK(resume("--ignore c")["resumed_from_step"] == 0);
  noisy_line(301, 1).save("data.csv");
  CHECK(resume("")["resumed_from_step"] == 0);
}

}  // namespace
}  // namespace vnet::test
