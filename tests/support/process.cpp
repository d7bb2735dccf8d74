#include "support/process.hpp"

#include <fmt/format.h>

#include <chrono>
#include <thread>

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

std::string script_for(const std::string& line) {
  return fmt::format("set -o pipefail; export PATH='{}':$PATH SOURCE='{}' {}; exec </dev/null; {}",
                     Path(VNET_PROGRAM).parent_path().string(), VNET_SOURCE_DIR,
                     coverage_settings(line), line);
}

// Open MPI leaks by design, and would take a second to probe for network hardware.
std::string mpirun(int ranks) {
  return "ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe --bind-to none "
         "--mca pml ob1 "
         "--mca btl self,vader --mca mpi_yield_when_idle 1 --mca odls_base_sigkill_timeout 0 -n " +
         std::to_string(ranks) + " ";
}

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

void wait_until(const std::function<bool()>& condition, double seconds) {
  for (const Stopwatch clock; !condition();
       std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    if (clock.seconds() > seconds) FAIL("gave up waiting");
  }
}

}  // namespace vnet::test
