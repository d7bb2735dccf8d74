#pragma once

#include <span>

#include "vnet/commands/commands.hpp"

namespace vnet::app {

/// What the command line asks for.
struct Invocation {
  /// A command with its request. It is empty if only the help or the version was asked for.
  std::function<commands::Result(commands::Caller&)> command;
  bool uses_ranks = false;  ///< Whether the processes of an MPI job share the command's work.
  Device device;
  std::optional<std::uint64_t> memory_limit;
  bool json = false;
  bool quiet = false;
  bool has_several_data = false;  ///< Whether `--data` was repeated, though only the last counts.
};

/// Prints the help or the version if the words ask for it.
[[nodiscard]] Invocation parse_command_line(std::span<char*> words);

}  // namespace vnet::app
