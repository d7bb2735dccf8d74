// Real mpirun. tests/cluster/two_hosts.sh goes over TCP.

#include <fmt/format.h>

#include <csignal>

#include "vnet/model/model.hpp"

#include "support/networks.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

struct WithConfig : Scratch {
  WithConfig() {
    succeed(R"(cp "$SOURCE"/data/iris.csv .)");
    write_file("c.json",
               R"({"seed": 3, "data": {"train": "iris.csv", "target": "species", "validation": 0.2},
      "layers": [{"type": "Linear", "out_features": 8}, "ReLU", {"type": "Linear", "out_features": 3}], "train": {"epochs": 5}})");
  }
};

std::size_t times_in(const std::string& text, const std::string& part) {
  return (text.size() - replaced(text, part, "").size()) / part.size();
}

TEST_CASE_FIXTURE(WithConfig,
                  "ranks give one process's result, though a last batch leaves some without rows") {
  write_file(
      "c.json",
      R"({"seed": 3, "data": {"train": "iris.csv", "target": "species", "validation": 0.2, "test": 0.1},
    "layers": ["Embedding", "Gain", {"type": "Linear", "out_features": 20, "bias": false}, "BatchNorm", "GELU", "Dropout",
               {"type": "Residual", "layers": ["LayerNorm", "Tanh"]}, {"type": "Linear", "out_features": 3}],
    "optimizer": {"learning_rate": 0.02, "momentum": 0.9, "clip_norm": 1},
    "train": {"epochs": 4, "batch_size": 26, "shuffle": false, "class_weight": {"setosa": 3}, "early_stopping": true, "average": 1}})");
  const auto alone = succeed("vnet train --config c.json --output alone --json").json();
  REQUIRE(alone["rows"] == 4 * 26 + 1);
  for (const auto& [count, backend] : {std::pair(2, "blas"), {3, "cpu"}}) {
    const auto run =
        succeed(mpirun(count) +
                "vnet train --config c.json --json --report r.html --log log --backend " + backend)
            .json();
    CHECK(run["ranks"] == count);
    CHECK(lines_of(contents("log")).size() == 4);
    for (const auto& [name, value] : alone["metrics"].items())
      CHECK(run["metrics"][name].get<double>() ==
            doctest::Approx(value.get<double>()).epsilon(1e-4));
    check_close({Model::load("c.safetensors").tensors(), run["history"][3]["loss"]},
                {Model::load("alone").tensors(), alone["history"][3]["loss"]});
  }
}

TEST_CASE_FIXTURE(WithConfig,
                  "ranks that take themselves to be on several machines give that result too") {
  // In place of ssh, which mpirun calls with a host and a command.
  write_file("agent",
             "#!/bin/sh\nexport TMPDIR=$PWD/$1\nmkdir -p \"$TMPDIR\"\nshift\nexec sh -c \"$*\"\n");
  const std::string apart =
      "chmod +x agent; ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --bind-to none --mca "
      "plm_rsh_agent $PWD/agent "
      "--mca plm_rsh_no_tree_spawn 1 --mca rtc ^hwloc --mca pml ob1 --mca btl tcp,self --mca "
      "btl_tcp_if_include lo --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 "
      "--host 127.0.0.2,127.0.0.3,127.0.0.4 ";
  // The middle layer is large enough to be summed in slices, which come out uneven.
  const std::string train =
      R"(vnet train --config c.json --threads 1 --set train.shuffle=false --set 'layers=[
      {"type": "Linear", "out_features": 120}, "Tanh", {"type": "Linear", "out_features": 125}, "Tanh", {"type": "Linear", "out_features": 3}]')";
  succeed(train + " --output alone");
  succeed(apart + train + " --output apart");
  check_close({Model::load("apart").tensors(), 0}, {Model::load("alone").tensors(), 0});
}

TEST_CASE_FIXTURE(WithConfig, "members, folds and trials are spread whole") {
  const std::string train =
      "vnet train --config c.json --set ensemble=4 --set train.calibrate=true --output ";
  succeed(train + "alone && " + mpirun(3) + train + "spread --checkpoint c");
  CHECK((contents("spread") == contents("alone")));
  succeed(train + "resumed --checkpoint c --resume");
  CHECK((contents("resumed") == contents("alone")));

  const std::string cv = "vnet cv --config c.json --folds 4 --json";
  CHECK(succeed(mpirun(3) + cv).out == succeed(cv).out);

  const std::string tune = "vnet tune --config c.json --trials 4 --json --output ";
  CHECK(succeed(mpirun(3) + tune + "spread").json()["trials"] ==
        succeed(tune + "alone").json()["trials"]);
  CHECK((contents("spread") == contents("alone")));
}

TEST_CASE_FIXTURE(WithConfig, "after a rank is killed, another number of ranks resumes") {
  const std::string train = "vnet train --config c.json --checkpoint c --resume --quiet --json ";
  Process run(mpirun(2) + "bash -c 'echo $$ > pid$OMPI_COMM_WORLD_RANK; exec " + train +
              "--epochs 1000000 --checkpoint-every 0'");
  wait_until([] { return std::filesystem::exists("c"); });
  succeed("kill -KILL $(cat pid1)");
  CHECK(run.wait().code == 128 + SIGKILL);
  const auto resumed =
      succeed(mpirun(3) + train + "--epochs $(( $(grep -ao 'epoch\\\\\":' c | wc -l) + 2 ))")
          .json();
  CHECK(resumed["resumed_from_step"] > 0);
  CHECK(resumed["warnings"].empty());
}

TEST_CASE_FIXTURE(WithConfig, "an error on any rank ends all of them, with one message") {
  const auto fails = [](int code, const std::string& first, const std::string& second,
                        const Words& parts) {
    const std::string train = "vnet train --config c.json ";
    const Finished run = shell(mpirun(1) + train + first + " : -n 1 " + train + second);
    CHECK(run.code == code);
    CHECK(times_in(run.err, "error: ") == 1);
    check_mentions(run.err, parts);
  };
  succeed("sed '5s/^./9/' iris.csv > other.csv");
  fails(3, "", "--data absent.csv", {"rank 1", "absent.csv"});
  fails(3, "--output c.json/m", "", {"c.json/m"});
  fails(2, "", "--epochs 6", {"different configs"});
  fails(2, "", "--data other.csv", {"different data"});
  fails(4, "--set optimizer.learning_rate=1e30", "--set optimizer.learning_rate=1e30",
        {"diverged"});
  check_fails(5, "PMI_SIZE=2 ASAN_OPTIONS=detect_leaks=0 vnet train --config c.json",
              {"several processes"});
  CHECK(files() == Words{"c.json", "iris.csv", "other.csv"});
}

}  // namespace
}  // namespace vnet::test
