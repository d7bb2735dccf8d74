#pragma once

#include <functional>
#include <utility>

#include "vnet/data/features/output_frames.hpp"
#include "vnet/fit/blend.hpp"
#include "vnet/fit/prepare/prepare.hpp"
#include "vnet/model/metrics/scorer.hpp"

namespace vnet {

/// What an ensemble predicts for each training row, by the members that did not train on it.
class OutOfFold {
 public:
  /// Some rows of one fold, with the mean of its members' outputs for them.
  struct Slice {
    std::size_t fold;
    const Dataset& data;
    std::span<const std::uint32_t> rows;
    Array outputs;
  };

  struct Row {
    std::uint32_t number;  ///< In the training file, from 0.
    std::vector<double> prediction;
  };

  OutOfFold(SharedPrepared prepared, Blend blend, const Device& device)
      : prepared_(std::move(prepared)), blend_(std::move(blend)), device_(device) {}

  /// As calibration does to the networks.
  void scale_outputs(double factor) { factor_ = static_cast<float>(factor); }
  void shift_outputs(std::vector<double> shifts) { shifts_ = std::move(shifts); }

  [[nodiscard]] const Blend& blend() const { return blend_; }

  /// In the order of the folds.
  void for_each_slice(const std::function<void(const Slice&)>& visit) const;
  [[nodiscard]] Evaluation evaluate(const Thresholds& thresholds) const;
  /// In the order of the file.
  [[nodiscard]] std::vector<Row> rows() const;

 private:
  void calibrate(Array& outputs, const Dataset& data, std::span<const std::uint32_t> rows,
                 const OutputFrames& frames) const;

  SharedPrepared prepared_;
  Blend blend_;
  Device device_;
  float factor_ = 1;
  std::vector<double> shifts_;
};

/// The blend's networks, with their trained weights.
[[nodiscard]] Members networks_of(const Blend& blend, const Preprocessing& preprocessing);

}  // namespace vnet
