#include "vnet/objective/totals.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace vnet {
namespace {

double log_loss_at(double p) {
  return -std::log(std::max(p, std::numeric_limits<double>::epsilon()));
}

double share_of(std::size_t part, std::size_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

void add_values(Totals& totals, std::span<const double> predicted, std::span<const double> truth) {
  totals.errors.resize(truth.size());
  for (std::size_t i = 0; i < truth.size(); ++i) {
    Totals::Errors& sums = totals.errors[i];
    const double error = truth[i] - predicted[i];
    sums.squares += error * error;
    sums.absolutes += std::abs(error);
    const double offset = truth[i] - sums.mean;  // Welford's update
    sums.mean += offset / static_cast<double>(totals.rows);
    sums.deviations += offset * (truth[i] - sums.mean);
  }
}

void add_labels(Totals& totals, std::span<const double> predicted, std::span<const double> truth,
                double threshold) {
  bool all_right = true;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const bool has = truth[i] == 1;
    const bool guessed = predicted[i] >= threshold;
    totals.classes[i].actual += has ? 1 : 0;
    totals.classes[i].predicted += guessed ? 1 : 0;
    totals.classes[i].correct += has && guessed ? 1 : 0;
    totals.log_loss += log_loss_at(has ? predicted[i] : 1 - predicted[i]);
    all_right = all_right && has == guessed;
  }
  totals.right += all_right ? 1 : 0;
}

}  // namespace

std::size_t decide_class(std::span<const double> probabilities, const Targets& targets,
                         double threshold) {
  if (targets.is_binary())
    return probabilities[targets.positive] >= threshold ? targets.positive : 1 - targets.positive;
  return static_cast<std::size_t>(std::ranges::max_element(probabilities) - probabilities.begin());
}

double ClassScore::precision() const { return share_of(correct, predicted); }
double ClassScore::recall() const { return share_of(correct, actual); }
double ClassScore::f1() const { return share_of(2 * correct, actual + predicted); }

void Totals::add(std::span<const double> predicted, std::span<const double> truth,
                 const Targets& targets, double threshold) {
  ++rows;
  if (targets.form == TargetForm::values) return add_values(*this, predicted, truth);
  classes.resize(targets.width());
  if (!targets.picks_one_class()) return add_labels(*this, predicted, truth, threshold);

  const auto label = static_cast<std::size_t>(truth.front());
  const std::size_t guess = decide_class(predicted, targets, threshold);
  ++classes[label].actual;
  ++classes[guess].predicted;
  log_loss += log_loss_at(predicted[label]);
  if (guess != label) {
    ++mistakes[{label, guess}];
    return;
  }
  ++classes[label].correct;
  ++right;
}

}  // namespace vnet
