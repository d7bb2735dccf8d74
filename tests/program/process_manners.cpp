#include <doctest/doctest.h>
#include <fmt/format.h>

#include <csignal>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "vnet/core/files.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/core/random.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"
#include "support/scratch.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

constexpr std::string_view small_run = "vnet train --data t.csv --target y --epochs 2 --quiet ";

TEST_CASE_FIXTURE(Scratch, "/dev/stdout appends to what it is redirected to") {
  write_file("t.csv", clean_table());
  succeed(
      fmt::format("echo earlier > log; {}--junit /dev/stdout --log /dev/fd/1 >> log; vnet predict "
                  "--weights model.safetensors --data t.csv --output /dev/stdout >> log",
                  small_run));
  CHECK(contents("log").starts_with("earlier\n"));
  check_mentions(contents("log"), {"<testsuite", R"("epoch":2)", "Wrote", "prediction\n"});
}

TEST_CASE_FIXTURE(Scratch, "a hang-up writes a checkpoint, and Ctrl-C ends a shell's loop") {
  write_file("t.csv", clean_table());
  const std::string endless = fmt::format("{}--epochs 100000000 --log log", small_run);
  Process run("exec " + endless);
  wait_until([] { return std::filesystem::exists("log"); });
  run.signal(SIGHUP);
  CHECK(run.wait().code == 128 + SIGHUP);
  CHECK(std::filesystem::remove("model.safetensors.checkpoint"));

  // As a terminal does, the signal goes to the shell and to vnet.
  std::filesystem::remove("log");
  write_file("loop.sh",
             fmt::format("echo $$ > pid; for i in 1 2; do {}; touch went-on; exit; done", endless));
  Process loop("exec setsid --wait bash loop.sh");
  wait_until([] { return std::filesystem::exists("log"); });
  succeed("kill -INT -- -$(cat pid)");
  std::ignore = loop.wait();
  CHECK(std::filesystem::exists("model.safetensors.checkpoint"));
  CHECK_FALSE(std::filesystem::exists("went-on"));
}

TEST_CASE_FIXTURE(Scratch, "only commands that share work join MPI, and a switch turns that off") {
  write_file("t.csv", clean_table());
  succeed(
      fmt::format("export SLURM_STEP_NUM_TASKS=4; vnet --version && VNET_MPI=off {} && vnet "
                  "predict --weights model.safetensors --data t.csv --output out && test -s out",
                  small_run));
}

TEST_CASE_FIXTURE(Scratch, "a long run prints few lines, with the time that is left") {
  write_file("t.csv", clean_table());
  const std::string progress =
      succeed("vnet train --data t.csv --target y --epochs 100 --set ensemble=2").err;
  CHECK(lines_of(progress).size() < 40);
  check_mentions(progress, {" left\n", "part_loss", "epoch  10/100"});
}

TEST_CASE_FIXTURE(Scratch, "a header of millions of values is refused before it is built") {
  std::string header = R"({"a":[0)";
  for (std::size_t i = 0; i < limits::model_header_values; ++i) header += ",0";
  const std::uint64_t length = (header += "]}").size();
  write_file("m", std::string(reinterpret_cast<const char*>(&length), sizeof length) + header);
  check_fails(3, "vnet inspect m", {"more than", "values"});
}

#ifndef VNET_SANITIZED  // whose own memory would count
TEST_CASE_FIXTURE(Scratch, "many classes, and the blas back end, keep within a memory limit") {
  made_up("a,b,y", 20'000, 1, [](Random& random, std::size_t row) {
    return fmt::format("{:.3f},{},c{}", random.normal(), row % 200, row % 200);
  }).save("t.csv");
  succeed(
      "/usr/bin/time -f %M -o peak vnet train --data t.csv --target y --epochs 1 --set ensemble=2 "
      "--memory-limit 100M");
  CHECK(std::stoi(contents("peak")) < 100 << 10);
  write_file("t.csv", clean_table());
  succeed(fmt::format("{}--backend blas --threads 1 --memory-limit 200M", small_run));
}
#endif

}  // namespace

}  // namespace vnet::test
