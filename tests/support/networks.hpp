#pragma once

#include <cstdint>
#include <string>

#include "vnet/core/random.hpp"
#include "vnet/engine/compute/backend.hpp"
#include "vnet/engine/nn/sequential.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet::test {

[[nodiscard]] Spec spec_of(const std::string& config);
[[nodiscard]] Sequential network_of(const std::string& layers, std::size_t inputs);
[[nodiscard]] Array random_array(std::size_t rows, std::size_t columns, Random& random);

/// The largest difference, or infinity if the two differ in size or either holds a NaN.
[[nodiscard]] double distance(std::span<const float> a, std::span<const float> b);

template <class Container>
[[nodiscard]] std::span<const float> values_of(const Container& array) {
  return {array.data(), array.size()};
}

struct Outcome {
  Tensors tensors;
  double loss;
};

/// Trains a config's layers on random rows. The first layer's fan-in is `inputs`.
[[nodiscard]] Outcome train_on_noise(const std::string& config, std::size_t rows,
                                     std::size_t inputs, Backend& backend);

void check_close(const Outcome& found, const Outcome& expected);

/// An Embedding, a Gain and a running average.
[[nodiscard]] std::string config_with_embedding(std::size_t width, std::size_t batch_size);
/// The same, with its last input left out as a statistic.
[[nodiscard]] std::string without_statistics(const std::string& config);

/// Muon, on weights that are wide, square and tall, and a Sine.
[[nodiscard]] std::string config_with_muon(std::size_t width, std::size_t batch_size);

/// A config that uses every other operation of a back end, with a hidden width and batch size.
[[nodiscard]] std::string config_with_everything(std::size_t width, std::size_t batch_size);

}  // namespace vnet::test
