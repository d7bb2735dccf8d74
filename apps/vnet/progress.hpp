#pragma once

#include "vnet/commands/caller.hpp"
#include "vnet/core/stopwatch.hpp"

#include "console.hpp"

namespace vnet::app {

/// On a terminal, draws a bar with the loss, the rate and the time left. Elsewhere it prints a line
/// for each tenth of the epochs, or each second.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(Console& console) : console_(&console) {}

  void draw(const commands::Progress& progress);
  void epoch_done(const commands::Progress& progress);

 private:
  Console* console_;
  Stopwatch clock_;
  double next_drawing_ = 0;
  double next_line_ = 0;
};

}  // namespace vnet::app
