#include "interrupts.hpp"

#include <atomic>
#include <csignal>
#include <tuple>

namespace vnet::app {
namespace {

std::atomic<int> received_signal = 0;  // NOLINT(*-avoid-non-const-global-variables): a handler's

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) {
    std::ignore = std::signal(signal, [](int number) { received_signal = number; });
  }
}

bool is_interrupted() { return received_signal != 0; }

int interrupted_exit_code() { return 128 + (is_interrupted() ? received_signal.load() : SIGTERM); }

Error interruption(const std::string& what, const Path& checkpoint) {
  return {Failure::usage,
          what + " was interrupted" +
              (checkpoint.empty() ? "" : "; its checkpoint is " + checkpoint.string()),
          "run the same command with --resume to go on"};
}

}  // namespace vnet::app
