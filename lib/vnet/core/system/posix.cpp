// What Linux and macOS do alike, apart from files.

#include "vnet/core/system/posix.hpp"

#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <stdexcept>
#include <tuple>

#include "vnet/core/system/process.hpp"

namespace vnet::os {
namespace {

std::atomic<int> received_signal = 0;  // NOLINT(*-avoid-non-const-global-variables): a handler's

}  // namespace

Memory memory_limits() {
  Memory limits{.resident = static_cast<double>(sysconf(_SC_PHYS_PAGES)) *
                            static_cast<double>(sysconf(_SC_PAGESIZE)),
                .mapped = HUGE_VAL};
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      limits.mapped = std::min(limits.mapped, static_cast<double>(limit.rlim_cur));
  }
  return limits;
}

// Never closed, since objects that it made may outlive any owner.
void* module_function(const std::string& name, const char* function) {
  void* module = dlopen(on_run_path(name + ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = module != nullptr ? dlsym(module, function) : nullptr;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): each thread has its own message
  if (entry == nullptr) throw std::runtime_error(dlerror());
  return entry;
}

std::vector<std::string> arguments(std::span<char*> given) { return {given.begin(), given.end()}; }

void prepare_streams() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::ignore = std::signal(signal, SIG_IGN);
}

void catch_interrupts(bool catches) {
  void (*const remember)(int) = [](int number) { received_signal = number; };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup has asked not to be told.
    if (std::signal(signal, catches ? remember : SIG_DFL) == SIG_IGN && signal == SIGHUP)
      std::ignore = std::signal(signal, SIG_IGN);
  }
}

int interruption() { return received_signal; }

void end_as_interrupted() {
  if (received_signal != SIGINT) return;
  catch_interrupts(false);
  std::ignore = std::raise(SIGINT);
}

}  // namespace vnet::os
