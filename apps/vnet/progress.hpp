#pragma once

#include <cstdio>
#include <memory>
#include <optional>

#include "vnet/core/files.hpp"
#include "vnet/core/stopwatch.hpp"
#include "vnet/train/loop.hpp"

#include "console.hpp"

namespace vnet::app {

/// On a terminal, a bar with loss, rate and time left; elsewhere, a line for each epoch. Also
/// writes the `--log` file.
class Progress {
 public:
  Progress(Console& console, std::optional<Path> log, std::size_t rows)
      : console_(&console), log_path_(std::move(log)), rows_(rows) {}

  void start(const Loop& loop);
  void tick(const Loop& loop);
  void epoch_done(const Epoch& epoch);

 private:
  void log(const Epoch& epoch);

  Console* console_;
  std::optional<Path> log_path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> log_{nullptr, std::fclose};
  std::size_t rows_;
  std::size_t epochs_ = 0;
  std::uint64_t first_step_ = 0;
  Stopwatch clock_;
  double next_drawing_ = 0;
  double next_line_ = 0;
};

}  // namespace vnet::app
