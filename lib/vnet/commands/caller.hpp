#pragma once

#include <functional>
#include <string_view>

#include "vnet/core/error.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/core/scores.hpp"
#include "vnet/engine/cluster/ranks.hpp"
#include "vnet/engine/compute/device.hpp"

namespace vnet::commands {

inline constexpr Names<BackendKind, 3> backend_names{{"cpu", "blas", "cuda"}};

struct Progress {
  /// `rows`, `trials`, `training`, `budget`, `tuning`, `folds`, `scoring`, `shrinking` or
  /// `importances`.
  std::string_view phase;
  double share;  ///< The part of the phase that is done, from 0 to 1.
  Scores scores{};

  // Only the phase `training` has these.
  std::size_t epoch = 0, epochs = 0;
  double rows_per_second = 0, seconds_left = 0;
};

/// Whoever runs a command: what the command may compute on, and how it reports while it works. Any
/// of the functions may throw, which abandons the command.
struct Caller {
  Device device{};
  Ranks* ranks = &alone();
  Notes notes{};
  bool wants_text = false;   ///< Whether the result is text for people, in place of JSON.
  bool is_terminal = false;  ///< Whether `write_rows` needs control characters escaped.

  /// Gets whole lines for people, such as how the columns were read.
  std::function<void(std::string_view)> status = [](std::string_view) {};
  /// Is called several times a second during long work.
  std::function<void(const Progress&)> progress = [](const Progress&) {};
  std::function<void(const Progress&)> epoch_done = [](const Progress&) {};
  /// Gets the lines of `predict` and `explain` as they come, if text is wanted and no file named.
  std::function<void(std::string_view)> write_rows = [](std::string_view) {};
  /// Is told the size of a model's file just before it is loaded to answer rows.
  std::function<void(std::size_t)> expect_model = [](std::size_t) {};

  /// Is told when `wants_stop` starts to be asked (true), and when that ends (false).
  std::function<void(bool)> set_stoppable = [](bool) {};
  /// True makes `train` and `tune` write their checkpoint and throw Interrupted.
  std::function<bool()> wants_stop = [] { return false; };
};

/// The command stopped because a caller wanted it to. The hint says how to go on.
struct Interrupted : Error {
  explicit Interrupted(const Error& error) : Error(error) {}
};

}  // namespace vnet::commands
