#pragma once

#include "vnet/engine/nn/layer.hpp"
#include "vnet/engine/nn/program.hpp"

namespace vnet {

/// The base of your own layers, which work on xtensor arrays of (batch, features) on any back end.
/// Parameters declared in `configure` are updated by the optimizer and saved with the model.
class ArrayLayer : public Layer {
 public:
  Signal lower(Program& program, const Signal& input) final;

 protected:
  virtual Array compute(const Array& inputs, Mode mode) = 0;
  /// Sets the `gradient` of each trainable parameter, and returns the gradient of the inputs.
  virtual Array differentiate(const Array& inputs, const Array& dvalues) = 0;

 private:
  [[nodiscard]] bool computes_on_host() const final { return true; }
};

}  // namespace vnet
