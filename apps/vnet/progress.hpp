#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "vnet/core/files.hpp"
#include "vnet/core/stopwatch.hpp"
#include "vnet/fit/search/ensemble.hpp"

#include "console.hpp"

namespace vnet::app {

/// On a terminal, a bar with loss, rate and time left; elsewhere, a line for each tenth of the
/// epochs, or each second. Also writes the `--log` file.
class Progress {
 public:
  Progress(Console& console, std::optional<Path> log)
      : console_(&console), log_path_(std::move(log)) {}

  void start(const Ensemble& ensemble);
  void tick(const Ensemble& ensemble);
  void epoch_done(const Epoch& epoch);
  /// A bar for work that has no epochs to show.
  void show(std::string_view what, double share, std::string_view remark = {});
  /// Writes the log of a run that has ended.
  void log_all(std::span<const Epoch> history);

 private:
  void log(const Epoch& epoch);
  [[nodiscard]] std::string time_left() const;

  Console* console_;
  std::optional<Path> log_path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> log_{nullptr, std::fclose};
  std::size_t epochs_ = 0;
  const Ensemble* ensemble_ = nullptr;
  TrainingProgress at_start_;
  Stopwatch clock_;
  double next_drawing_ = 0;
  double next_line_ = 0;
};

}  // namespace vnet::app
