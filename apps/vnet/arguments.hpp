#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "vnet/core/names.hpp"
#include "vnet/engine/cluster/ranks.hpp"
#include "vnet/engine/compute/device.hpp"
#include "vnet/fit/search/deadline.hpp"

namespace vnet::app {

inline constexpr Names<BackendKind, 3> backend_names{{"cpu", "blas", "cuda"}};

/// The command line. Each command offers only the flags that it reads.
struct Arguments {
  using Text = std::optional<std::string>;

  Text config, weights, data, labels, output, name;
  std::vector<std::string> target, ignore, set, require, by, text;
  Text seed, epochs, task;
  Device device;
  std::optional<std::uint64_t> memory_limit;
  Ranks* ranks = &alone();  ///< That were started with it.
  bool json = false;
  bool quiet = false;

  bool strict = false;
  Text log, report, junit, out_of_fold;
  Text baseline, metric;
  double tolerance = 0;
  std::optional<double> threshold;

  Text checkpoint;
  double checkpoint_every = 60;
  bool resume = false;

  std::size_t folds = 5;
  std::size_t trials = 20;
  Deadline deadline;
  bool fast = false;

  Text precision;
  std::uint64_t size = 0;

  std::vector<std::string> keep;
  bool probabilities = false;
  bool no_escape = false;
  bool flag_unusual = false;
  bool keep_going = false;
  bool derivatives = false;
  bool hidden = false;
  std::optional<double> interval;
  Text explained, background, direction;
  std::size_t top = 0;
  std::optional<std::size_t> samples;
  bool summary = false;
  Text format;
  std::string bad_cells = "error";
  std::string unknown_labels = "error";
  bool has_several_data = false;  ///< Of which only the last counts.
};

}  // namespace vnet::app
