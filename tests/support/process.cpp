#include "support/process.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

#include "vnet/core/stopwatch.hpp"

namespace vnet::test {
namespace {

// A coverage build rewrites its counters as it exits. A limit on the size of files would cut them
// off and spoil those of all other tests, so such a run keeps none.
const char* coverage_settings(const std::string& line) {
  const bool limits_files = line.find("ulimit -f") != std::string::npos;
  return limits_files ? "GCOV_PREFIX=/dev/null GCOV_ERROR_FILE=/dev/null" : "";
}

}  // namespace

Process::Process(const std::string& line)
    : out_(memfd_create("out", MFD_CLOEXEC)), err_(memfd_create("err", MFD_CLOEXEC)) {
  std::array<std::string, 3> words{
      "bash", "-c",
      fmt::format("set -o pipefail; export PATH='{}':$PATH SOURCE='{}' {}; exec </dev/null; {}",
                  Path(VNET_PROGRAM).parent_path().string(), VNET_SOURCE_DIR,
                  coverage_settings(line), line)};
  const std::array<char*, 4> argv{words[0].data(), words[1].data(), words[2].data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out_, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err_, STDERR_FILENO);
  const int failed = posix_spawnp(&pid_, "bash", &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  REQUIRE(failed == 0);
}

Process::~Process() {
  if (pid_ > 0) {
    signal(SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(out_);
  close(err_);
}

void Process::signal(int number) const { kill(pid_, number); }

Finished Process::wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  const auto text_of = [](int descriptor) {
    return contents(fmt::format("/proc/self/fd/{}", descriptor));
  };
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), text_of(out_),
          text_of(err_)};
}

// Open MPI leaks by design, and would take a second to probe for network hardware.
std::string mpirun(int ranks) {
  return "ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe --bind-to none "
         "--mca pml ob1 "
         "--mca btl self,vader --mca mpi_yield_when_idle 1 --mca odls_base_sigkill_timeout 0 -n " +
         std::to_string(ranks) + " ";
}

Finished shell(const std::string& line) { return Process(line).wait(); }

Finished succeed(const std::string& line) {
  Finished run = shell(line);
  REQUIRE_MESSAGE(run.code == 0, line, "\n", run.err);
  return run;
}

void check_fails(int code, const std::string& line, const Words& parts) {
  const Finished run = shell(line);
  CHECK_MESSAGE(run.code == code, line, "\n", run.err);
  check_mentions(run.err, parts);
  check_mentions(run.err, {"error: ", "  hint: "});
}

void wait_until(const std::function<bool()>& condition) {
  for (const Stopwatch clock; !condition();
       std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    if (clock.seconds() > 60) FAIL("gave up waiting");
  }
}

}  // namespace vnet::test
