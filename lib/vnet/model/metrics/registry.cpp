#include "vnet/model/metrics/registry.hpp"

#include <algorithm>
#include <cmath>

#include "vnet/model/metrics/tally.hpp"

namespace vnet {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

// Over the outputs for which `value_of` gives one.
template <class ValueOf>
double mean_over_outputs(const Measured& of, const ValueOf& value_of) {
  double sum = 0;
  double count = 0;
  for (std::size_t i = 0; i < of.targets.point_width(); ++i) {
    const std::optional<double> value = value_of(i);
    sum += value.value_or(0);
    count += value ? 1 : 0;
  }
  return count > 0 ? sum / count : undefined;
}

double accuracy(const Measured& of) { return of.totals.right / of.totals.rows; }

// One for each row, or for each label that a row settles.
double answers(const Measured& of) {
  double all = of.totals.rows * static_cast<double>(observed_width(of.targets));
  for (const ClassScore& counts : of.totals.classes) all -= counts.gaps;
  return all;
}

double log_loss(const Measured& of) { return of.totals.log_loss / answers(of); }

template <double (ClassScore::*measure)() const>
double of_decisions(const Measured& of) {
  return mean_over_outputs(of, [&](std::size_t i) -> std::optional<double> {
    const ClassScore& counts = of.totals.classes[i];
    if (of.totals.rows_for(i) <= 0 ||
        !is_averaged(of.targets, i, counts.actual + counts.predicted > 0))
      return std::nullopt;
    return (counts.*measure)();
  });
}

double lift(const Measured& of) {
  return mean_over_outputs(of, [&](std::size_t i) -> std::optional<double> {
    const ClassScore& counts = of.totals.classes[i];
    if (counts.actual <= 0 || !is_averaged(of.targets, i, true)) return std::nullopt;
    return counts.precision() * of.totals.rows_for(i) / counts.actual;
  });
}

// Two classes are one event, and several labels are one each.
double brier(const Measured& of) {
  return of.totals.brier / (answers(of) * (of.targets.positive_class() ? 2 : 1));
}

template <double RankScores::* part>
double of_ranks(const Measured& of) {
  return of.totals.ranked.*part;
}

double cost(const Measured& of) {
  if (of.totals.classes.empty()) return undefined;
  const ClassScore& counts = of.totals.classes[of.targets.positive];
  return (of.targets.stakes.false_positive * (counts.predicted - counts.correct) +
          of.targets.stakes.false_negative * (counts.actual - counts.correct)) /
         of.totals.rows;
}

// Cohen's, with quadratic weights.
double kappa(const Measured& of) {
  const Totals::Grades& sums = of.totals.grades;
  const double by_chance = sums.squares - 2 * sums.actual * sums.predicted / sums.rows;
  return by_chance > 1e-12 * sums.squares ? 1 - sums.squared_gaps / by_chance : undefined;
}

double bias_of_target(const Measured& of, std::size_t output) {
  const Totals::Errors& sums = of.totals.errors[output];
  return sums.mean != 0 ? sums.excess / (sums.mean * sums.rows) : undefined;
}

double rmse(const Measured& of, std::size_t output) {
  return std::sqrt(of.totals.errors[output].squares / of.totals.errors[output].rows);
}

double mae(const Measured& of, std::size_t output) {
  return of.totals.errors[output].absolutes / of.totals.errors[output].rows;
}

double mape(const Measured& of, std::size_t output) {
  const Totals::Errors& sums = of.totals.errors[output];
  return sums.zeros > 0 ? undefined : sums.relatives / sums.rows;
}

double wape(const Measured& of, std::size_t output) {
  const Totals::Errors& sums = of.totals.errors[output];
  return sums.sizes > 0 ? sums.absolutes / sums.sizes : undefined;
}

double r2(const Measured& of, std::size_t output) {
  const Totals::Errors& sums = of.totals.errors[output];
  if (sums.deviations > 0) return 1 - sums.squares / sums.deviations;
  if (sums.rows < 2) return undefined;
  return sums.squares == 0 ? 1 : 0;
}

double skill(const Measured& of) {
  const double ratio = error_over_naive(of.targets, of.totals, of.naive);
  return std::isfinite(ratio) ? 1 - ratio : undefined;
}

// A target that none of the rows has is left out.
template <double (*of_output)(const Measured&, std::size_t)>
double mean_over_targets(const Measured& of) {
  return mean_over_outputs(of, [&](std::size_t i) {
    return of.totals.errors[i].rows > 0 ? std::optional(of_output(of, i)) : std::nullopt;
  });
}

double own_error(const Measured& of, std::size_t output) {
  return of.totals.errors[output].own / of.totals.errors[output].rows;
}

double bias(const Measured& of) {
  if (!of.targets.positive_class()) return mean_over_targets<bias_of_target>(of);
  const double positives =
      of.totals.classes.empty() ? 0 : of.totals.classes[of.targets.positive].actual;
  return positives > 0 ? of.totals.positive_probability / positives - 1 : undefined;
}

double twin_share(const Measured& of) { return of.totals.duplicates / of.totals.judged; }

template <double (*of_output)(const Measured&, std::size_t)>
constexpr MetricTraits by_output(Metric metric, Bounds bounds) {
  return {metric, bounds, mean_over_targets<of_output>, of_output};
}

constexpr std::array all_metrics{
    MetricTraits{Metric::accuracy, Bounds::share, accuracy},
    MetricTraits{Metric::precision, Bounds::share, of_decisions<&ClassScore::precision>},
    MetricTraits{Metric::recall, Bounds::share, of_decisions<&ClassScore::recall>},
    MetricTraits{Metric::f1, Bounds::share, of_decisions<&ClassScore::f1>},
    MetricTraits{Metric::auc, Bounds::share, of_ranks<&RankScores::auc>},
    MetricTraits{Metric::average_precision, Bounds::share,
                 of_ranks<&RankScores::average_precision>},
    MetricTraits{Metric::log_loss, Bounds::error, log_loss},
    by_output<rmse>(Metric::rmse, Bounds::error),
    by_output<mae>(Metric::mae, Bounds::error),
    by_output<r2>(Metric::r2, Bounds::at_most_one),
    MetricTraits{Metric::skill, Bounds::at_most_one, skill},
    MetricTraits{Metric::twin_share, Bounds::bad_share, twin_share},
    MetricTraits{Metric::pinball, Bounds::error, mean_over_targets<own_error>},
    MetricTraits{Metric::poisson_deviance, Bounds::error, mean_over_targets<own_error>},
    MetricTraits{Metric::tweedie_deviance, Bounds::error, mean_over_targets<own_error>},
    MetricTraits{Metric::brier, Bounds::error, brier},
    MetricTraits{Metric::lift, Bounds::gain, lift},
    by_output<mape>(Metric::mape, Bounds::error),
    by_output<wape>(Metric::wape, Bounds::error),
    MetricTraits{Metric::cost, Bounds::error, cost},
    MetricTraits{Metric::gini, Bounds::at_most_one, of_ranks<&RankScores::gini>},
    MetricTraits{Metric::ks, Bounds::share, of_ranks<&RankScores::ks>},
    MetricTraits{Metric::bias, Bounds::around_zero, bias, bias_of_target},
    MetricTraits{Metric::kappa, Bounds::at_most_one, kappa},
    MetricTraits{Metric::reconstruction_error, Bounds::error, mean_over_targets<own_error>},
};
static_assert(all_metrics.size() == metric_names.names.size());

std::size_t outputs_scored_apart(Metric metric, const Targets& targets) {
  const bool has_several = targets.task() == Task::regression && targets.point_width() > 1;
  return has_several && traits_of(metric).of_output != nullptr ? targets.point_width() : 0;
}

}  // namespace

const MetricTraits& traits_of(Metric metric) {
  return *std::ranges::find(all_metrics, metric, &MetricTraits::metric);
}

ScoreName::ScoreName(const std::string& name) : base(name) {
  for (const std::string_view known : {"train_", "fold_", "part_", "val_", "test_"}) {
    if (!name.starts_with(known)) continue;
    prefix = known;
    base = name.substr(known.size());
  }
}

std::string ScoreName::bare() const {
  if (is_unweighted()) return base.substr(unweighted_prefix.size());
  return base.substr(is_weighted() ? weighted_prefix.size() : 0);
}

std::optional<Metric> ScoreName::metric() const {
  const std::string name = bare();
  return metric_names.find(name.substr(0, name.find('.')));
}

Bounds ScoreName::bounds() const {
  const std::optional<Metric> known = metric();
  return known ? traits_of(*known).bounds : Bounds::error;
}

bool higher_is_better(const std::string& score_name) {
  const Bounds bounds = ScoreName(score_name).bounds();
  return bounds != Bounds::error && bounds != Bounds::bad_share && bounds != Bounds::around_zero;
}

std::optional<double> score_called(const Scores& scores, const std::string& name) {
  if (const std::optional<double> exact = find_score(scores, name)) return exact;
  const ScoreName parts(name);
  std::vector<std::string> prefixes{parts.prefix};
  if (parts.prefix == "fold_" || parts.prefix == "part_") prefixes = {"fold_", "part_"};
  for (const std::string& base : {parts.base, parts.is_unweighted() ? parts.bare() : parts.base}) {
    for (const std::string& prefix : prefixes) {
      if (const std::optional<double> found = find_score(scores, prefix + base)) return found;
    }
  }
  return std::nullopt;
}

std::vector<std::string> score_names(const Targets& targets, std::span<const Metric> metrics) {
  std::vector<std::string> names{"loss"};
  for (const Metric metric : metrics) {
    names.push_back(metric_names(metric));
    for (std::size_t i = 0; i < outputs_scored_apart(metric, targets); ++i)
      names.push_back(metric_names(metric) + "." + targets.columns[i].name);
  }
  return names;
}

Totals ranked_totals(const Evaluation& evaluation, Weighing weighing,
                     std::span<const Metric> metrics, std::span<RankScores> influence) {
  Totals totals = evaluation.totals(weighing);
  constexpr std::array by_rank{Metric::auc, Metric::average_precision, Metric::ks, Metric::gini};
  if (std::ranges::find_first_of(metrics, by_rank) == metrics.end()) return totals;
  RankScores sums;
  RankScores counts;
  const auto add = [&](const RankScores& own) {
    for (const auto part : RankScores::parts()) {
      if (std::isnan(own.*part)) continue;
      sums.*part += own.*part;
      ++(counts.*part);
    }
  };
  for (std::size_t i = 0; i < totals.classes.size(); ++i) {
    if (totals.rows_for(i) > 0 &&
        is_averaged(evaluation.targets(), i, totals.classes[i].actual > 0))
      add(rank_scores(evaluation.ranked_rows(i, weighing), influence));
  }
  for (std::size_t i = 0; i < totals.errors.size(); ++i)
    add(rank_scores(evaluation.ranked_values(i, weighing), influence));
  for (const auto part : RankScores::parts()) {
    for (RankScores& cluster : influence) cluster.*part /= counts.*part;
    totals.ranked.*part = sums.*part / counts.*part;
  }
  return totals;
}

std::vector<double> measure(const Measured& measured, std::span<const Metric> metrics) {
  std::vector<double> values{
      measured.totals.unknown > 0 ? undefined : measured.totals.loss / measured.totals.rows};
  for (const Metric metric : metrics) {
    values.push_back(traits_of(metric).of_all(measured));
    for (std::size_t i = 0; i < outputs_scored_apart(metric, measured.targets); ++i)
      values.push_back(traits_of(metric).of_output(measured, i));
  }
  return values;
}

std::vector<Metric> measurable(const Evaluation& evaluation, std::span<const Metric> metrics) {
  std::vector<Metric> kept(metrics.begin(), metrics.end());
  const Totals& totals = evaluation.totals();
  if (totals.judged == 0) std::erase(kept, Metric::twin_share);
  if (!totals.errors.empty() && totals.grades.rows < totals.rows) std::erase(kept, Metric::kappa);
  return kept;
}

Scores scores_of(const Evaluation& evaluation, std::span<const Metric> metrics) {
  const std::vector<Metric> kept = measurable(evaluation, metrics);
  const std::vector<std::string> names = score_names(evaluation.targets(), kept);
  Scores scores;
  const auto add = [&](Weighing weighing, std::string_view prefix) {
    const std::vector<double> values =
        measure({evaluation.targets(), ranked_totals(evaluation, weighing, kept),
                 evaluation.naive(weighing)},
                kept);
    for (std::size_t i = 0; i < names.size(); ++i)
      scores.emplace_back(std::string(prefix) + names[i], values[i]);
  };
  add(evaluation.weighing(), "");
  if (evaluation.weighing() == Weighing::equal) return scores;
  std::ranges::move(prefixed(weighted_prefix, scores), std::back_inserter(scores));
  add(Weighing::equal, unweighted_prefix);
  return scores;
}

double score_of(const Evaluation& evaluation, Metric metric) {
  const Weighing weighing = evaluation.weighing();
  return traits_of(metric).of_all({evaluation.targets(),
                                   ranked_totals(evaluation, weighing, {&metric, 1}),
                                   evaluation.naive(weighing)});
}

}  // namespace vnet
