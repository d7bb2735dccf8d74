#include "vnet/model/metrics/calibration.hpp"

#include "vnet/core/math.hpp"
#include "vnet/model/metrics/tally.hpp"

namespace vnet {
namespace {

// Each row is one or more choices between outcomes: the classes, or yes and no for each label.
struct Choices {
  std::size_t outcomes = 0;
  std::vector<double> log_probabilities{};
  std::vector<double> truths{};
  std::vector<double> weights{};  // of each choice

  [[nodiscard]] double loss_with(double factor) const {
    // Platt's doubt of one row's worth: without it, rows that are all right ask for certainty.
    const double doubt = 1 / (static_cast<double>(weights.size()) + 2);
    double loss = 0;
    for (std::size_t first = 0; first < truths.size(); first += outcomes) {
      if (std::isnan(truths[first])) continue;
      const double weight = weights[first / outcomes];
      double total = 0;
      for (std::size_t i = first; i < first + outcomes; ++i) {
        total += math::exp(factor * log_probabilities[i]);
        loss -= weight * (truths[i] * (1 - doubt) + doubt / static_cast<double>(outcomes)) *
                factor * log_probabilities[i];
      }
      loss += weight * math::log(total);
    }
    return loss;
  }
};

Choices choices_of(const Evaluation& evaluation) {
  const Targets& targets = evaluation.targets();
  const std::vector<double> shares = evaluation.naive(evaluation.weighing());
  Choices choices;
  std::vector<double> actual(targets.width());
  for (std::size_t row = 0; row < evaluation.kept_rows(); ++row) {
    for (std::size_t i = 0; i < actual.size(); ++i) actual[i] = evaluation.actual(row, i);
    append_choices(targets, actual, choices.truths);
    choices.outcomes =
        append_choices(targets, evaluation.prediction(row), choices.log_probabilities);
    // Weights of classes shift the probabilities on purpose, which the factor must not undo.
    const auto label = static_cast<std::size_t>(std::ranges::find(actual, 1.0) - actual.begin());
    choices.weights.resize(choices.truths.size() / choices.outcomes,
                           evaluation.weight(row, evaluation.weighing()) *
                               (label < actual.size() ? class_weight(targets, shares, label) : 1));
  }
  for (double& value : choices.log_probabilities)
    value = math::log(std::max<double>(value, std::numeric_limits<float>::min()));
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

std::vector<double> fit_log_shifts(const Evaluation& trained) {
  std::vector<double> shifts;
  for (const Totals::Errors& sums : trained.totals(trained.weighing()).errors) {
    const double shift = -math::log1p(sums.excess / (sums.mean * sums.rows));
    shifts.push_back(std::isfinite(shift) ? shift : 0);
  }
  return shifts;
}

}  // namespace vnet
