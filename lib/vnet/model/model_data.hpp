#pragma once

#include <string>

#include "vnet/features/preprocessing.hpp"
#include "vnet/model/safetensors.hpp"
#include "vnet/nn/members.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

struct ModelData {
  Spec spec;
  Preprocessing preprocessing;
  double threshold = 0.5;
  Tensors tensors;
  /// Present if its shares were drawn by a StreamSplit, with the times that this had.
  std::optional<std::vector<double>> stream_times{};
};

[[nodiscard]] std::string encode_model(const ModelData& model);
/// Errors name `origin`.
[[nodiscard]] ModelData decode_model(TensorFile file, const std::string& origin = "");

/// The spec's networks with fresh weights.
[[nodiscard]] Members make_members(const Spec& spec, const Preprocessing& preprocessing);

/// The spec's networks with the given tensors, all of which must be used. Those of a lone network
/// serve for every member.
[[nodiscard]] Members load_members(const Spec& spec, const Preprocessing& preprocessing,
                                   const Tensors& tensors);

/// Refuses a network whose outputs do not fit the targets.
void check_outputs(const Sequential& network, const Targets& targets);

}  // namespace vnet
