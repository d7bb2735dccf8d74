#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/data/dataset.hpp"
#include "vnet/data/preprocessing.hpp"
#include "vnet/data/training_table.hpp"
#include "vnet/nn/sequential.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// A config resolved against its data: all is checked, read and built, and nothing is trained.
struct Plan {
  Spec spec;
  Preprocessing preprocessing;
  double threshold = 0.5;  ///< Until one is fitted.
  Samples train, validation, test;
  Sequential network;

  std::vector<LeftOut> left_out;
  std::string task_reason;  ///< Why the task is what it is.
  double load_seconds = 0;
};

/// `seed` is used if the config has none.
[[nodiscard]] Plan make_plan(const Config& config, std::uint64_t seed, std::size_t threads,
                             Notes& notes);

}  // namespace vnet
