#pragma once

#include <span>

namespace vnet::app {

/// All that the process does: it sets up its ranks and limits, runs the command, and turns every
/// failure into a message. Returns the exit code.
[[nodiscard]] int run_process(std::span<char*> words);

}  // namespace vnet::app
