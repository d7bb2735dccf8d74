#pragma once

#include <string>
#include <utility>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

/// An error of a config, and the value that it is about.
struct Fault {
  JsonSteps steps;
  Error error;
};
using Faults = std::vector<Fault>;

/// Where a value stands in a config: as messages name it, and as its line is found.
struct Spot {
  std::string path;
  JsonSteps steps;

  [[nodiscard]] Spot key(const std::string& name) const {
    return below(name, (path.empty() ? "" : path + ".") + shortened(name, 60));
  }
  [[nodiscard]] Spot item(std::size_t index) const {
    return below(std::to_string(index), path + '[' + std::to_string(index) + ']');
  }
  /// The message is the path, followed by the complaint.
  [[nodiscard]] Fault fault(const std::string& complaint, std::string hint) const {
    return {steps, Error(Failure::usage, path + ' ' + complaint, std::move(hint))};
  }

 private:
  [[nodiscard]] Spot below(const std::string& step, std::string longer_path) const {
    Spot spot{std::move(longer_path), steps};
    spot.steps.push_back(step);
    return spot;
  }
};

}  // namespace vnet
