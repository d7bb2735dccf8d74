#include "vnet/metrics/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "vnet/nn/head.hpp"
#include "vnet/nn/review.hpp"

namespace vnet {
namespace {

// Each row is one or more choices between outcomes: the classes, or yes and no for each label.
struct Choices {
  std::size_t outcomes;
  std::vector<double> log_probabilities{};
  std::vector<double> truths{};

  void add(double probability, double truth) {
    log_probabilities.push_back(
        std::log(std::max<double>(probability, std::numeric_limits<float>::min())));
    truths.push_back(truth);
  }

  [[nodiscard]] double loss_with(double factor) const {
    // Platt's doubt of one row's worth: without it, rows that are all right ask for certainty.
    const double doubt =
        1 / (static_cast<double>(truths.size()) / static_cast<double>(outcomes) + 2);
    double loss = 0;
    for (std::size_t first = 0; first < truths.size(); first += outcomes) {
      double total = 0;
      for (std::size_t i = first; i < first + outcomes; ++i) {
        total += std::exp(factor * log_probabilities[i]);
        loss -= (truths[i] * (1 - doubt) + doubt / static_cast<double>(outcomes)) * factor *
                log_probabilities[i];
      }
      loss += std::log(total);
    }
    return loss;
  }
};

Choices choices_of(const Evaluation& evaluation) {
  const Targets& targets = evaluation.targets();
  Choices choices{targets.picks_one_class() ? targets.width() : 2};
  for (std::size_t row = 0; row < evaluation.kept_rows(); ++row) {
    for (std::size_t i = 0; i < targets.width(); ++i) {
      choices.add(evaluation.predicted(row, i), evaluation.actual(row, i));
      if (!targets.picks_one_class())
        choices.add(1 - evaluation.predicted(row, i), 1 - evaluation.actual(row, i));
    }
  }
  return choices;
}

}  // namespace

// The loss is convex in the factor. Walking along a grid, unlike solving for the minimum, keeps the
// last bits of the C library's exp and log out of the model.
double fit_logit_factor(const Evaluation& held_out) {
  constexpr double widest = 8;
  const Choices choices = choices_of(held_out);
  double factor = 1;
  double lowest = choices.loss_with(factor);
  for (const double step : {1.25, 1 / 1.25, 1.03, 1 / 1.03}) {
    while (factor * step < widest && factor * step > 1 / widest) {
      const double loss = choices.loss_with(factor * step);
      if (!(loss < lowest)) break;
      lowest = loss;
      factor *= step;
    }
  }
  return factor;
}

Layer* logit_layer(const Sequential& network, const LossOptions& loss) {
  std::size_t end = head_of(network, loss).layers;
  while (end > 0 && passes_through(network[end - 1].type())) --end;
  if (!loss.is_cross_entropy() || end == 0 || !is_affine(network[end - 1].type())) return nullptr;
  Layer& layer = network[end - 1];
  return layer.parameters().front().parameter->trainable ? &layer : nullptr;
}

void scale_logits(std::span<Sequential> members, const LossOptions& loss, double factor) {
  for (const Sequential& network : members) {
    for (const NamedParameter& named : logit_layer(network, loss)->parameters()) {
      for (float& value : named.parameter->value.storage()) value *= static_cast<float>(factor);
    }
  }
}

}  // namespace vnet
