#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "vnet/core/samples.hpp"
#include "vnet/data/features/preprocessing.hpp"

namespace vnet {

/// A network that forecasts gives only a row's departure from its baseline, in units of the
/// baseline's spread. Those two are the row's frame, and stand among its inputs. The frame of an
/// autoencoder takes each input off its output, which leaves the errors.
class OutputFrames {
 public:
  /// This is the frame of any other model, which changes nothing.
  OutputFrames() = default;
  explicit OutputFrames(const Preprocessing& preprocessing);

  explicit operator bool() const { return !baselines_.empty() || takes_off_inputs_; }

  /// The input that is an output's baseline. Its spread is the next. Quantiles share one frame.
  [[nodiscard]] std::size_t input_of(std::size_t output) const {
    return baselines_[std::min(output, baselines_.size() - 1)];
  }
  /// These inputs add to the baseline, each times its slope.
  [[nodiscard]] std::span<const std::pair<std::size_t, float>> slopes() const { return slopes_; }
  [[nodiscard]] Scaling of(const float* inputs, std::size_t output) const;
  [[nodiscard]] Scaling of(const Samples& data, std::size_t row, std::size_t output) const {
    return *this ? of(&data.inputs(row, 0), output) : Scaling{};
  }

  /// Turns a network's outputs for a row into those on the scale of the encoded targets.
  void unframe(const float* inputs, std::span<float> outputs) const;
  /// The reverse of that.
  void frame(const float* inputs, std::span<float> outputs) const;
  /// Turns encoded targets into what the loss compares a network's outputs with.
  void frame_targets(const float* inputs, std::span<float> targets) const;

 private:
  std::vector<std::size_t> baselines_;
  std::vector<std::pair<std::size_t, float>> slopes_;
  bool is_logarithmic_ = false;
  bool takes_off_inputs_ = false;
};

}  // namespace vnet
