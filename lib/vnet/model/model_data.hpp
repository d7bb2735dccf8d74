#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vnet/features/preprocessing.hpp"
#include "vnet/model/safetensors.hpp"
#include "vnet/nn/weights.hpp"

namespace vnet {

struct ModelData {
  Spec spec;
  Preprocessing preprocessing;
  double threshold = 0.5;
  std::shared_ptr<const Weights> weights{};
  /// Present if its shares were drawn by a StreamSplit, with the times that this had.
  std::optional<std::vector<double>> stream_times{};

  [[nodiscard]] const Objective& objective() const { return *preprocessing.objective; }
};

[[nodiscard]] std::string encode_model(const ModelData& model);
/// Errors name `origin`.
[[nodiscard]] ModelData decode_model(const TensorFile& file, const std::string& origin = "");

}  // namespace vnet
