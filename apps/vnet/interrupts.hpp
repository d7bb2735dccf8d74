#pragma once

#include <string>

#include "vnet/core/files.hpp"

namespace vnet::app {

/// From now on, SIGINT and SIGTERM only ask the run to stop.
void catch_interrupts();
[[nodiscard]] bool is_interrupted();
/// 130, or 143, which also stands for a signal that only another rank got.
[[nodiscard]] int interrupted_exit_code();
/// `what` was interrupted; the message says how to go on.
[[nodiscard]] Error interruption(const std::string& what, const Path& checkpoint);

}  // namespace vnet::app
