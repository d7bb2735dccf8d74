#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vnet/core/scores.hpp"

namespace vnet {

struct Epoch {
  std::size_t number = 0;    ///< From 1.
  double loss = 0;           ///< The mean over its rows, each taken before its own step's update.
  double learning_rate = 0;  ///< Of its last step.
  double seconds = 0;        ///< Of training, without validation.
  Scores validation;         ///< `val_loss`, `val_accuracy`, ...
};

}  // namespace vnet
