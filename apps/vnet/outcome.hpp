#pragma once

#include "vnet/commands/commands.hpp"

#include "console.hpp"

namespace vnet::app {

/// Prints the result, names each failed gate on standard error, and returns the exit code.
[[nodiscard]] int print_outcome(const commands::Result& result, const Notes& notes,
                                Console& console);

}  // namespace vnet::app
