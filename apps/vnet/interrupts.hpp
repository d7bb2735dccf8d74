#pragma once

namespace vnet::app {

/// While they are caught, SIGINT, SIGTERM and SIGHUP only ask the run to stop.
void catch_interrupts(bool catches);
/// After a SIGINT, dies of it: only then does a shell stop its loop or script too.
void end_as_interrupted();
[[nodiscard]] bool is_interrupted();
/// Gives 129, 130 or 143. The last also stands for a signal that only another rank got.
[[nodiscard]] int interrupted_exit_code();

}  // namespace vnet::app
