#pragma once

#include <string>

// What the code for POSIX needs from linux.cpp or macos.cpp.
namespace vnet::os {

/// The name under which `dlopen` looks for a file along the run path.
[[nodiscard]] std::string on_run_path(const std::string& file);

/// Returns once the bytes are on the disk itself.
[[nodiscard]] bool flush_to_disk(int descriptor);

}  // namespace vnet::os
