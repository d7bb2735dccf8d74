#include "interrupts.hpp"

#include <atomic>
#include <csignal>
#include <tuple>

namespace vnet::app {
namespace {

std::atomic<int> received_signal = 0;  // NOLINT(*-avoid-non-const-global-variables): a handler's

}  // namespace

void catch_interrupts(bool catches) {
  void (*const remember)(int) = [](int number) { received_signal = number; };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup has asked not to be told.
    if (std::signal(signal, catches ? remember : SIG_DFL) == SIG_IGN && signal == SIGHUP)
      std::ignore = std::signal(signal, SIG_IGN);
  }
}

void end_as_interrupted() {
  if (received_signal != SIGINT) return;
  catch_interrupts(false);
  std::ignore = std::raise(SIGINT);
}

bool is_interrupted() { return received_signal != 0; }

int interrupted_exit_code() { return 128 + (is_interrupted() ? received_signal.load() : SIGTERM); }

}  // namespace vnet::app
