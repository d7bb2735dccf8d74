#include "vnet/data/features/output_frames.hpp"

#include "vnet/core/math.hpp"
#include "vnet/data/features/input_layout.hpp"

namespace vnet {

OutputFrames::OutputFrames(const Preprocessing& preprocessing)
    : takes_off_inputs_(preprocessing.targets.reconstructs) {
  if (preprocessing.panel() == nullptr) return;
  is_logarithmic_ = preprocessing.targets.variance_power.has_value();
  for (const InputLayout layout(preprocessing); const PlacedBlock& placed : layout.blocks()) {
    if (const auto* const trend = placed.as<block::Trend>()) {
      slopes_.emplace_back(placed.first, trend->slope_below);
      slopes_.emplace_back(placed.first + 1, trend->slope_above);
    } else if (const auto* const past = placed.as<block::Past>()) {
      const std::size_t width = past->panel->targets.front().width();
      for (std::size_t end = width; end <= placed.width; end += width)
        baselines_.push_back(placed.first + end - TargetPast::frame_inputs);
    }
  }
}

Scaling OutputFrames::of(const float* inputs, std::size_t output) const {
  if (!*this) return {};
  if (takes_off_inputs_) return {-inputs[output], 1};
  Scaling own{inputs[input_of(output)], inputs[input_of(output) + 1]};
  for (const auto& [input, slope] : slopes_) own.center += double{slope} * inputs[input];
  return own;
}

void OutputFrames::unframe(const float* inputs, std::span<float> outputs) const {
  for (std::size_t i = 0; i < outputs.size(); ++i)
    outputs[i] = static_cast<float>(of(inputs, i).undo(outputs[i]));
}

void OutputFrames::frame(const float* inputs, std::span<float> outputs) const {
  for (std::size_t i = 0; i < outputs.size(); ++i)
    outputs[i] = static_cast<float>(of(inputs, i).apply(outputs[i]));
}

void OutputFrames::frame_targets(const float* inputs, std::span<float> targets) const {
  if (!is_logarithmic_) return frame(inputs, targets);
  for (std::size_t i = 0; i < targets.size(); ++i)
    targets[i] = static_cast<float>(targets[i] / math::exp(of(inputs, i).center));
}

}  // namespace vnet
