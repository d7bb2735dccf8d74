#pragma once

namespace vnet::app {

/// From now on, SIGINT, SIGTERM and SIGHUP only ask the run to stop.
void catch_interrupts();
/// From now on they end the process again.
void release_interrupts();
/// After a SIGINT, dies of it: only then does a shell stop its loop or script too.
void end_as_interrupted();
[[nodiscard]] bool is_interrupted();
/// 129, 130, or 143, which also stands for a signal that only another rank got.
[[nodiscard]] int interrupted_exit_code();

}  // namespace vnet::app
