#include "vnet/model/objective/prediction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <compare>
#include <numeric>

#include "vnet/core/error.hpp"
#include "vnet/core/math.hpp"
#include "vnet/spec/training_options.hpp"

namespace vnet {
namespace {

double logistic(double x) { return 1 / (1 + math::exp(-x)); }

void to_probabilities(const Targets& targets, std::span<const float> outputs, Link link,
                      std::span<double> result) {
  if (outputs.size() < result.size()) {
    result[1] = link == Link::sigmoid ? logistic(outputs[0]) : outputs[0];
    result[0] = link == Link::sigmoid ? logistic(-outputs[0]) : 1 - result[1];
    return;
  }
  const double largest = *std::ranges::max_element(outputs);
  std::ranges::transform(outputs, result.begin(), [&](double output) {
    if (link == Link::softmax) return math::exp(output - largest);
    return link == Link::sigmoid ? logistic(output) : output;
  });
  const double total = std::accumulate(result.begin(), result.end(), 0.0);
  if (total == 0 || !targets.picks_one_class()) return;
  for (double& probability : result) probability /= total;
}

// In a target's units, and within its range.
double value_of(const Targets& targets, double output, std::size_t target) {
  return std::clamp(targets.untransformed(targets.columns[target].scaling.undo(output)),
                    targets.range.min, targets.range.max);
}

std::vector<double> probability_slopes(const Targets& targets, std::span<const float> outputs,
                                       Link link, std::size_t index) {
  std::vector<double> p(targets.width());
  to_probabilities(targets, outputs, link, p);
  const auto own_slope = [&](double output) {
    return link == Link::sigmoid ? logistic(output) * logistic(-output) : 1;
  };
  if (outputs.size() < p.size()) return {(index == 1 ? 1 : -1) * own_slope(outputs[0])};
  std::vector<double> slopes(p.size());
  if (!targets.picks_one_class()) {
    slopes[index] = own_slope(outputs[index]);
    return slopes;
  }
  double total = 0;
  for (const double output : outputs) total += link == Link::sigmoid ? logistic(output) : output;
  // Summed, since 1 less a probability near 1 has no digits left.
  double others = 0;
  for (std::size_t i = 0; i < p.size(); ++i) others += i == index ? 0 : p[i];
  for (std::size_t i = 0; i < p.size(); ++i)
    slopes[i] = (i == index ? others : -p[index]) *
                (link == Link::softmax ? p[i] : own_slope(outputs[i]) / total);
  return slopes;
}

}  // namespace

void to_prediction(const Targets& targets, std::span<const float> outputs, Link link,
                   std::span<double> prediction) {
  constexpr double bound = LossOptions::log_mean_bound;
  switch (targets.objective()) {
    case Objective::two_classes:
    case Objective::many_classes:
    case Objective::labels:
      return to_probabilities(targets, outputs, link, prediction);
    case Objective::values:
      for (std::size_t i = 0; i < prediction.size(); ++i)
        prediction[i] = value_of(targets, outputs[i], i);
      return;
    case Objective::means:
      for (std::size_t i = 0; i < prediction.size(); ++i)
        prediction[i] =
            value_of(targets, math::exp(std::clamp<double>(outputs[i], -bound, bound)), i);
      return;
    case Objective::reconstruction:
      prediction[0] = std::inner_product(outputs.begin(), outputs.end(), outputs.begin(), 0.0,
                                         std::plus{}, std::multiplies<double>{}) /
                      static_cast<double>(outputs.size());
      return;
    case Objective::quantiles:
      const std::span quantiles = prediction.subspan(1);
      std::ranges::transform(outputs, quantiles.begin(),
                             [&](float output) { return value_of(targets, output, 0); });
      // Putting quantiles that cross in order never raises the pinball loss.
      std::ranges::sort(quantiles,
                        [](double a, double b) { return std::is_lt(std::weak_order(a, b)); });
      prediction[0] = quantiles[central_quantile(targets.quantiles)];
  }
}

std::vector<double> prediction_slopes(const Targets& targets, std::span<const float> outputs,
                                      Link link, std::size_t index) {
  if (targets.task() == Task::classification)
    return probability_slopes(targets, outputs, link, index);
  std::vector<double> slopes(outputs.size());
  if (targets.reconstructs) {
    std::ranges::transform(outputs, slopes.begin(), [&](double error) {
      return 2 * error / static_cast<double>(outputs.size());
    });
    return slopes;
  }
  std::vector<double> prediction(targets.width());
  to_prediction(targets, outputs, link, prediction);
  const double value = prediction[index];
  if (value <= targets.range.min || value >= targets.range.max) return slopes;

  const bool has_quantiles = !targets.quantiles.empty();
  double slope = targets.columns[has_quantiles ? 0 : index].scaling.scale;
  // At an exposure of 0 the prediction has reached its lower bound, but the slope is still the
  // rate.
  if (targets.variance_power)
    slope *= math::exp(std::min(outputs[index], LossOptions::log_mean_bound));
  if (targets.transform != TargetTransform::none)
    slope *= targets.transform == TargetTransform::log ? value : value + 1;
  // Quantiles were put in order, so the output that gave this one must be found.
  const auto distance = [&](float output) {
    return std::abs(value_of(targets, output, 0) - value);
  };
  slopes[has_quantiles ? static_cast<std::size_t>(std::ranges::min_element(outputs, {}, distance) -
                                                  outputs.begin())
                       : index] = slope;
  return slopes;
}

std::optional<std::size_t> decide(const Targets& targets, std::span<const double> prediction,
                                  double threshold) {
  if (const auto positive = targets.positive_class())
    return reaches(prediction[*positive], threshold) ? *positive : 1 - *positive;
  if (targets.picks_one_class()) return std::ranges::max_element(prediction) - prediction.begin();
  return std::nullopt;
}

void check_threshold_applies(const Targets& targets, const std::string& place) {
  if (targets.has_threshold()) return;
  throw Error(Failure::usage,
              fmt::format("{} is for two classes, but this {}", place,
                          targets.strata() > 1 ? "target has " + std::to_string(targets.strata())
                                               : "is a " + targets.task_name()),
              "leave it out");
}

double additive_output(const Targets& targets, std::span<const float> outputs, Link link,
                       std::size_t index) {
  thread_local std::vector<double> values;
  values.assign(outputs.begin(), outputs.end());
  if (link == Link::none) {
    values.resize(targets.width());
    to_prediction(targets, outputs, link, values);
    if (targets.task() != Task::classification) return targets.transformed(values[index]);
    // A network that was fitted to give the probabilities themselves.
    for (double& value : values) {
      const double p = std::clamp(value, 1e-7, 1 - 1e-7);
      value = math::log(targets.picks_one_class() ? p : p / (1 - p));
    }
  }
  if (values.size() < targets.width()) return index == 1 ? values[0] : -values[0];
  if (!targets.picks_one_class()) return values[index];
  if (targets.is_binary()) return values[index] - values[1 - index];
  return values[index] -
         std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::string additive_unit(const Targets& targets, const std::string& name) {
  if (targets.task() == Task::classification)
    return (targets.strata() > 2 ? "centred logit of " : "log odds of ") + name;
  if (targets.transform == TargetTransform::none) return name;
  return fmt::format("{}({})", transform_names(targets.transform), name);
}

std::size_t central_quantile(std::span<const double> quantiles) {
  const auto distance = [](double level) { return std::abs(level - 0.5); };
  return std::ranges::min_element(quantiles, {}, distance) - quantiles.begin();
}

}  // namespace vnet
