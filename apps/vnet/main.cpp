#include "process.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): any other exception is a bug, best left to abort
int main(int argc, char** argv) {
  return vnet::app::run_process({argv, static_cast<std::size_t>(argc)});
}
