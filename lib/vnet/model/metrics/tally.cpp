#include "vnet/model/metrics/tally.hpp"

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

// The loss that a regression was trained with, for one target of one row.
double own_loss(const Targets& targets, Values prediction, double actual, std::size_t target) {
  if (targets.reconstructs) return prediction[target];
  if (const auto power = targets.variance_power)
    return unit_deviance(actual, prediction[target], *power);
  if (const std::vector<double>& levels = targets.quantiles; !levels.empty()) {
    double sum = 0;
    for (std::size_t i = 0; i < levels.size(); ++i) {
      const double excess = actual - prediction[1 + i];
      sum += excess * (levels[i] - (excess < 0 ? 1 : 0));
    }
    return sum / static_cast<double>(levels.size());
  }
  const double error =
      std::abs(targets.transformed(actual) - targets.transformed(prediction[target]));
  if (targets.stakes.loss == LossKind::mean_absolute_error) return error;
  if (targets.stakes.loss != LossKind::huber) return squared(error);
  const double clipped =
      std::min(error, targets.stakes.huber_delta * targets.columns[target].scaling.scale);
  return clipped * (error - clipped / 2);
}

void tally_grades(double actual, double predicted, double weight, Totals::Grades& sums) {
  sums.rows += weight;
  sums.actual += weight * actual;
  sums.predicted += weight * predicted;
  sums.squares += weight * (squared(actual) + squared(predicted));
  sums.squared_gaps += weight * squared(actual - predicted);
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
  const double loss = weight * log_loss_at(prediction[label]);
  totals.log_loss += loss;
  totals.classes[label].log_loss += loss;
  tally_grades(static_cast<double>(label), static_cast<double>(guess), weight, totals.grades);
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
    const bool guessed = reaches(prediction[i], threshold);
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
    sums.own += weight * own_loss(targets, prediction, observed[i], i);
    sums.excess -= weight * error;
  }
  constexpr double highest_grade = 100;
  if (const double grade = observed.front();
      grade == std::round(grade) && std::abs(grade) <= highest_grade)
    tally_grades(grade, std::round(prediction.front()), weight, totals.grades);
}

double class_error_over_naive(const Targets& targets, const Totals& totals, Values shares) {
  if (!targets.picks_one_class()) {
    double loss = 0;
    for (std::size_t i = 0; i < totals.classes.size(); ++i) {
      const double positives = totals.classes[i].actual;
      loss += positives * log_loss_at(shares[i]) +
              (totals.rows_for(i) - positives) * log_loss_at(1 - shares[i]);
    }
    return totals.log_loss / loss;
  }
  // Under weights of classes, the best constant is the weighted shares.
  double all = 0;
  for (std::size_t i = 0; i < totals.classes.size(); ++i)
    all += class_weight(targets, shares, i) * shares[i];
  double own = totals.unknown * log_loss_at(0);
  double naive = own;
  for (std::size_t i = 0; i < totals.classes.size(); ++i) {
    const double weight = class_weight(targets, shares, i);
    own += weight * totals.classes[i].log_loss;
    naive += weight * totals.classes[i].actual * log_loss_at(weight * shares[i] / all);
  }
  return own / naive;
}

}  // namespace

std::vector<Metric> metrics_for(const Targets& targets) {
  using enum Metric;
  std::vector<Metric> all;
  switch (targets.objective()) {
    case Objective::values:
      break;
    case Objective::means:
      all = {targets.variance_power == 1 ? poisson_deviance : tweedie_deviance};
      break;
    case Objective::quantiles:
      all = {pinball};
      break;
    case Objective::reconstruction:
      return {reconstruction_error, skill, twin_share};
    case Objective::two_classes:
      return {accuracy, precision, recall, f1,    auc,        average_precision,
              lift,     log_loss,  brier,  skill, twin_share, cost,
              gini,     ks,        bias,   kappa};
    case Objective::many_classes:
      return {accuracy, precision,  recall, f1, auc,  average_precision, lift, log_loss, brier,
              skill,    twin_share, gini,   ks, kappa};
    case Objective::labels:
      return {accuracy, precision, recall,     f1,   auc, average_precision, lift, log_loss,
              brier,    skill,     twin_share, gini, ks};
  }
  all.insert(all.end(), {rmse, mae, r2, mape, wape, skill, twin_share});
  if (targets.variance_power == 1) all.push_back(tweedie_deviance);
  all.insert(all.end(), {gini, bias});
  if (targets.point_width() == 1) all.push_back(kappa);
  return all;
}

std::vector<Metric> leading_metrics(const Targets& targets) {
  using enum Metric;
  const Stakes& stakes = targets.stakes;
  switch (targets.objective()) {
    case Objective::values:
      // For squared errors, r2 says what skill does.
      if (stakes.loss == LossKind::mean_squared_error && targets.transform == TargetTransform::none)
        return {rmse, mae, r2, bias};
      return {rmse, mae, skill, bias};
    case Objective::means:
      return {headline_metric(targets), skill, gini, bias};
    case Objective::quantiles:
      return {pinball, skill, rmse, mae};
    case Objective::reconstruction:
      return {reconstruction_error, skill};
    case Objective::two_classes:
      return {stakes.false_positive != stakes.false_negative ? cost : accuracy, precision, recall,
              auc, log_loss};
    case Objective::many_classes:
      return {accuracy, f1, auc, log_loss};
    case Objective::labels:
      break;
  }
  return {accuracy, precision, recall, auc, log_loss};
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
  if (targets.is_binary()) totals.positive_probability += weight * prediction[targets.positive];
  if (const std::optional<std::size_t> guess = decide(targets, prediction, threshold))
    return tally_class(prediction, static_cast<std::size_t>(observed.front()), *guess, weight,
                       totals);
  if (targets.task() == Task::classification)
    return tally_labels(prediction, observed, threshold, weight, totals);
  tally_values(targets, prediction, observed, weight, totals);
}

void tally_naive(const Targets& targets, Values naive, Values observed, double weight,
                 std::size_t kind, Totals& totals) {
  for (std::size_t i = 0; i < observed.size(); ++i) {
    if (!std::isnan(observed[i]))
      totals.errors[i].naive_own.at(kind) += weight * own_loss(targets, naive, observed[i], i);
  }
}

double class_weight(const Targets& targets, Values shares, std::size_t class_index) {
  const Stakes& stakes = targets.stakes;
  if (stakes.balances_classes && shares[class_index] > 0) return 1 / shares[class_index];
  return stakes.class_weights.empty() ? 1 : stakes.class_weights[class_index];
}

double error_over_naive(const Targets& targets, const Totals& totals, Values naive) {
  if (targets.task() == Task::classification) return class_error_over_naive(targets, totals, naive);
  double sum = 0;
  double count = 0;
  for (std::size_t i = 0; i < totals.errors.size(); ++i) {
    const Totals::Errors& sums = totals.errors[i];
    if (sums.rows <= 0) continue;
    ++count;
    if (const double naive_own = sums.naive_own.at(sums.better_naive()); naive_own != 0) {
      sum += sums.own / naive_own;
    } else if (targets.quantiles.empty()) {  // Only the mean is known, which suits squared errors.
      sum += sums.squares / (sums.deviations + sums.rows * squared(sums.mean - naive[i]));
    } else {
      return std::nan("");
    }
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
