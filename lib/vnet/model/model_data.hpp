#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vnet/core/format.hpp"
#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/data/features/histogram.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/model/file/safetensors.hpp"
#include "vnet/model/interval_model.hpp"
#include "vnet/engine/nn/weights.hpp"

namespace vnet {

struct ModelData {
  Spec spec;
  Preprocessing preprocessing;
  double threshold = 0.5;
  std::shared_ptr<const Weights> weights{};
  FileFormat format = FileFormat::current;
  /// Absent if its rows were held out by their positions, as in format 1.
  std::optional<Provenance> provenance{};
  /// Present if its shares were drawn by a StreamSplit, with the times that this had.
  std::optional<std::vector<double>> stream_times{};
  // A model of format 1 has none of these.
  std::shared_ptr<const IntervalModel> intervals{};
  Naive naive{};
  std::vector<Histogram> prediction_profile{};  ///< Of its first outputs.

  [[nodiscard]] Reference reference() const {
    return {naive.equal.empty() ? nullptr : &naive, provenance ? &provenance->trained : nullptr};
  }

  [[nodiscard]] const Objective& objective() const { return *preprocessing.objective; }
};

[[nodiscard]] std::string encode_model(const ModelData& model);
/// Errors name `origin`.
[[nodiscard]] ModelData decode_model(const TensorFile& file, const std::string& origin = "");

}  // namespace vnet
