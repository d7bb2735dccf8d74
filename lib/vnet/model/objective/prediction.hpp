#pragma once

#include <cmath>
#include <span>

#include "vnet/data/targets/targets.hpp"
#include "vnet/engine/nn/layer_traits.hpp"

namespace vnet {

// From a network's outputs to what they say about a row.

/// Writes `targets.width()` probabilities, or values in the file's units.
void to_prediction(const Targets& targets, std::span<const float> outputs, Link link,
                   std::span<double> prediction);

/// The derivatives of one value of the prediction by each of the outputs.
[[nodiscard]] std::vector<double> prediction_slopes(const Targets& targets,
                                                    std::span<const float> outputs, Link link,
                                                    std::size_t index);

/// Whether a probability meets a threshold. It also does if it would once it is printed or
/// exported, which rounds it to a float.
[[nodiscard]] inline bool reaches(double probability, double threshold) {
  return probability >= threshold || static_cast<float>(probability) >= threshold;
}

/// The one class that a prediction is taken for, if it picks one.
[[nodiscard]] std::optional<std::size_t> decide(const Targets& targets,
                                                std::span<const double> prediction,
                                                double threshold);
/// Refuses a threshold where there is nothing for it to decide.
void check_threshold_applies(const Targets& targets, const std::string& place);

/// One value of a prediction, on the scale where the effects of columns add up.
[[nodiscard]] double additive_output(const Targets& targets, std::span<const float> outputs,
                                     Link link, std::size_t index);
/// Names that scale, for the value of this name.
[[nodiscard]] std::string additive_unit(const Targets& targets, const std::string& name);

/// Of rising quantiles, the one that serves as the prediction: the nearest to the median.
[[nodiscard]] std::size_t central_quantile(std::span<const double> quantiles);

}  // namespace vnet
