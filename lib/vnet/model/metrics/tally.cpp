
#include <cmath>
#include <limits>

#include "vnet/core/math.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/model/objective/prediction.hpp"

namespace vnet {
namespace {

using Values = std::span<const double>;

double log_loss_at(double p) {
  return -math::log(std::max(p, std::numeric_limits<double>::epsilon()));
}

double squared(double value) { return value * value; }

// As scikit-learn's mean_tweedie_deviance has it for one row.
double unit_deviance(double target, double mean, double power) {
  if (target == 0) return 2 * math::pow(mean, 2 - power) / (2 - power);
  const double gap = math::log(target / mean);
  const auto rise = [gap](double rate) { return rate == 0 ? gap : math::expm1(rate * gap) / rate; };
  return 2 * (target * math::pow(mean, 1 - power) * rise(1 - power) -
              math::pow(mean, 2 - power) * rise(2 - power));
}

void tally_class(Values prediction, std::size_t label, std::size_t guess, double weight,
                 Totals& totals) {
  totals.classes.resize(prediction.size());
  totals.classes[guess].predicted += weight;
  for (std::size_t i = 0; i < prediction.size(); ++i)
    totals.brier += weight * squared(prediction[i] - (i == label ? 1 : 0));
  if (label == prediction.size()) {
    totals.brier += weight;
    totals.unknown += weight;
    totals.log_loss += weight * log_loss_at(0);
    return;
  }
  totals.classes[label].actual += weight;
  totals.log_loss += weight * log_loss_at(prediction[label]);
  const double right = guess == label ? weight : 0;
  totals.classes[label].correct += right;
  totals.right += right;
  if (totals.mistakes && guess != label) ++(*totals.mistakes)[{label, guess}];
}

void tally_labels(Values prediction, Values observed, double threshold, double weight,
                  Totals& totals) {
  totals.classes.resize(prediction.size());
  bool all_right = true;
  for (std::size_t i = 0; i < observed.size(); ++i) {
    if (std::isnan(observed[i])) {
      totals.classes[i].gaps += weight;
      continue;
    }
    const bool has = observed[i] == 1;
    const bool guessed = prediction[i] >= threshold;
    totals.classes[i].actual += has ? weight : 0;
    totals.classes[i].predicted += guessed ? weight : 0;
    totals.classes[i].correct += has && guessed ? weight : 0;
    totals.log_loss += weight * log_loss_at(has ? prediction[i] : 1 - prediction[i]);
    totals.brier += weight * squared(prediction[i] - observed[i]);
    all_right = all_right && has == guessed;
  }
  totals.right += all_right ? weight : 0;
}

void tally_values(const Targets& targets, Values prediction, Values observed, double weight,
                  Totals& totals) {
  totals.errors.resize(observed.size());
  for (std::size_t i = 0; i < observed.size(); ++i) {
    if (std::isnan(observed[i])) continue;
    Totals::Errors& sums = totals.errors[i];
    sums.rows += weight;
    const double error = observed[i] - prediction[i];
    sums.squares += weight * error * error;
    sums.absolutes += weight * std::abs(error);
    sums.sizes += weight * std::abs(observed[i]);
    if (observed[i] == 0) {
      sums.zeros += weight;
    } else {
      sums.relatives += weight * std::abs(error / observed[i]);
    }
    const double offset = observed[i] - sums.mean;  // Welford's update
    sums.mean += weight * offset / sums.rows;
    sums.deviations += weight * offset * (observed[i] - sums.mean);
    if (const auto power = targets.variance_power)
      sums.own += weight * unit_deviance(observed[i], prediction[i], *power);
  }
  const std::vector<double>& levels = targets.quantiles;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const double excess = observed[0] - prediction[1 + i];
    totals.errors.front().own +=
        weight * excess * (levels[i] - (excess < 0 ? 1 : 0)) / static_cast<double>(levels.size());
  }
}

}  // namespace

std::vector<Metric> metrics_for(const Targets& targets) {
  using enum Metric;
  switch (targets.objective()) {
    case Objective::values:
      return {rmse, mae, r2, mape, wape, skill, twin_share};
    case Objective::means:
      if (targets.variance_power == 1)
        return {poisson_deviance, rmse, mae, r2, mape, wape, skill, twin_share, tweedie_deviance};
      return {tweedie_deviance, rmse, mae, r2, mape, wape, skill, twin_share};
    case Objective::quantiles:
      return {pinball, rmse, mae, r2, mape, wape, twin_share};
    case Objective::two_classes:
    case Objective::many_classes:
    case Objective::labels:
      break;
  }
  return {accuracy, precision, recall, f1,    auc,       average_precision,
          lift,     log_loss,  brier,  skill, twin_share};
}

Metric headline_metric(const Targets& targets) { return metrics_for(targets).front(); }

Metric error_metric(const Targets& targets) {
  return targets.task() == Task::classification ? Metric::log_loss : headline_metric(targets);
}

void append_observed(const Targets& targets, Values truth, std::vector<double>& observed) {
  if (targets.form == TargetForm::one_hot) {
    observed.push_back(static_cast<double>(stratum_of(targets, truth)));
  } else {
    observed.insert(observed.end(), truth.begin(), truth.end());
  }
}

void tally_row(const Targets& targets, Values prediction, Values observed, double threshold,
               double weight, Totals& totals) {
  if (const std::optional<std::size_t> guess = decide(targets, prediction, threshold))
    return tally_class(prediction, static_cast<std::size_t>(observed.front()), *guess, weight,
                       totals);
  if (targets.task() == Task::classification)
    return tally_labels(prediction, observed, threshold, weight, totals);
  tally_values(targets, prediction, observed, weight, totals);
}

double error_over_naive(const Targets& targets, const Totals& totals, Values naive) {
  if (!targets.quantiles.empty()) return std::nan("");  // which do not try to beat the mean
  if (targets.task() == Task::classification) {
    double loss = totals.unknown * log_loss_at(0);
    for (std::size_t i = 0; i < totals.classes.size(); ++i) {
      const double positives = totals.classes[i].actual;
      const double negatives = targets.picks_one_class() ? 0 : totals.rows_for(i) - positives;
      loss += positives * log_loss_at(naive[i]) + negatives * log_loss_at(1 - naive[i]);
    }
    return totals.log_loss / loss;
  }
  double sum = 0;
  double count = 0;
  for (std::size_t i = 0; i < totals.errors.size(); ++i) {
    const Totals::Errors& sums = totals.errors[i];
    if (sums.rows <= 0) continue;
    sum += sums.squares / (sums.deviations + sums.rows * squared(sums.mean - naive[i]));
    ++count;
  }
  return sum / count;
}

bool is_averaged(const Targets& targets, std::size_t class_index, bool occurs) {
  if (const auto positive = targets.positive_class()) return class_index == *positive;
  return occurs || !targets.picks_one_class();
}

std::size_t append_choices(const Targets& targets, Values prediction,
                           std::vector<double>& outcomes) {
  for (const double probability : prediction) {
    outcomes.push_back(probability);
    if (!targets.picks_one_class()) outcomes.push_back(1 - probability);
  }
  return targets.picks_one_class() ? prediction.size() : 2;
}

}  // namespace vnet
