#pragma once

#include "vnet/commands/caller.hpp"
#include "vnet/core/stopwatch.hpp"

#include "console.hpp"

namespace vnet::app {

/// On a terminal, draws a bar with the time left. Elsewhere it prints a line for each tenth of the
/// epochs or each second, and for other work every few seconds.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(Console& console) : console_(&console) {}

  void draw(const commands::Progress& progress);
  void epoch_done(const commands::Progress& progress);

 private:
  // Where and when the work that is being shown began.
  struct Start {
    std::string phase;
    double share = 0, seconds = 0;
  };

  Console* console_;
  Stopwatch clock_;
  Start start_{};
  double last_share_ = 0;
  double last_line_ = 0;
  double next_drawing_ = 0;
  double next_line_ = 0;
};

}  // namespace vnet::app
