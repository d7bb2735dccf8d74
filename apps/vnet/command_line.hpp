#pragma once

#include <span>

#include "commands.hpp"

namespace vnet::app {

using Command = int (*)(const Arguments&, Console&);

/// Null if the words only ask for help or the version, which is then printed.
[[nodiscard]] Command parse_command_line(std::span<char*> words, Arguments& arguments);

}  // namespace vnet::app
