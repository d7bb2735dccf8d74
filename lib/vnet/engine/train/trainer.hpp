#pragma once

#include <utility>
#include <vector>

#include "vnet/engine/compute/device.hpp"
#include "vnet/engine/nn/sequential.hpp"
#include "vnet/engine/train/epoch.hpp"
#include "vnet/spec/training_options.hpp"

namespace vnet {

/// Trains a network on arrays that are already in memory. For files, see `train_model`.
class Trainer {
 public:
  explicit Trainer(TrainingOptions options, Device device = {})
      : options_(std::move(options)), device_(device) {}

  /// `targets` has a column for each output, or one column of class indices. A network that has not
  /// run yet draws its weights from the options' seed. Early stopping watches the training loss.
  std::vector<Epoch> fit(Sequential& network, const Array& inputs, const Array& targets) const;

 private:
  TrainingOptions options_;
  Device device_;
};

}  // namespace vnet
