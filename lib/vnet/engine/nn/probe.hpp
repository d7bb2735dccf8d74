#pragma once

#include <cstddef>

#include "vnet/core/array.hpp"
#include "vnet/engine/nn/parameters.hpp"
#include "vnet/engine/nn/program.hpp"
#include "vnet/engine/nn/sequential.hpp"

namespace vnet {

/// Runs a network's first layers in inference, for a look at more than its predictions.
class NetworkProbe {
 public:
  static constexpr std::size_t most_rows = 128;

  enum class Passes : std::uint8_t { forward, forward_and_backward };

  /// The network and its parameters must outlive it.
  NetworkProbe(Sequential& network, std::size_t layers, Parameters& parameters, Passes passes);
  NetworkProbe(const NetworkProbe&) = delete;
  NetworkProbe& operator=(const NetworkProbe&) = delete;
  ~NetworkProbe() = default;

  [[nodiscard]] Array outputs(const Array& inputs);
  /// Of some function of the outputs, from its gradient by them.
  [[nodiscard]] Array input_gradient(const Array& inputs, const Array& output_gradient);

 private:
  void run_forward(const Array& inputs);

  Program program_;
  Signal input_, output_;
};

}  // namespace vnet
