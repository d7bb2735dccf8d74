#pragma once

#include <string>

#include "vnet/data/preprocessing.hpp"
#include "vnet/model/safetensors.hpp"
#include "vnet/nn/sequential.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

struct ModelData {
  Spec spec;
  Preprocessing preprocessing;
  double threshold = 0.5;
  Tensors tensors;
};

[[nodiscard]] std::string encode_model(const ModelData& model);
[[nodiscard]] ModelData decode_model(TensorFile file);

/// The layers with the given tensors, all of which must be used.
[[nodiscard]] Sequential load_network(const Spec& spec, const Preprocessing& preprocessing,
                                      const Tensors& tensors);

/// Refuses a network whose outputs do not fit the targets.
void check_outputs(const Sequential& network, const Targets& targets);

}  // namespace vnet
