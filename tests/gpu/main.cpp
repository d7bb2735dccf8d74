// Loads the stand-in that VNET_STAND_IN names, if any, and skips all tests if there is no GPU.

#define DOCTEST_CONFIG_IMPLEMENT
#include <dlfcn.h>
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstdlib>

#include "vnet/core/error.hpp"
#include "vnet/core/machine.hpp"

#include "gpu.hpp"

namespace {

std::string stand_in_file() { return std::string(vnet::environment_variable("VNET_STAND_IN")); }

}  // namespace

std::string vnet::test::on_this_gpu() {
  if (stand_in_file().empty()) return "";
  return fmt::format("env ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD='{}' ", stand_in_file());
}

vnet::stand_in::State& vnet::test::stand_in_state() {
  static void* const entry =
      dlsym(dlopen(stand_in_file().c_str(), RTLD_NOW), "vnet_stand_in_state");
  return *reinterpret_cast<decltype(&vnet_stand_in_state)>(entry)();
}

int main(int argc, char** argv) {
  setenv("VNET_SEED", "4000000001", 0);  // NOLINT(concurrency-mt-unsafe): no thread runs yet  //
                                         // NOLINT(bugprone-exception-escape)
  constexpr int skipped = 77;
  if (!stand_in_file().empty()) std::ignore = vnet::test::stand_in_state();
  try {
    std::ignore = vnet::test::gpu();
  } catch (const vnet::Error& error) {
    fmt::print("{}\n", error.what());
    const std::string_view cause = error.what();
    const bool is_absent =
        cause.starts_with("there is no usable") || cause.ends_with("No such file or directory");
    return is_absent && stand_in_file().empty() ? skipped : EXIT_FAILURE;
  }
  return doctest::Context(argc, argv).run();
}
