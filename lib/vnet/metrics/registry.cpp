#include "vnet/metrics/registry.hpp"

namespace vnet {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

// Over the outputs for which `value_of` gives one.
template <class ValueOf>
double mean_over_outputs(const Evaluation& evaluation, const ValueOf& value_of) {
  double sum = 0;
  double count = 0;
  for (std::size_t i = 0; i < evaluation.objective().width(); ++i) {
    const std::optional<double> value = value_of(i);
    sum += value.value_or(0);
    count += value ? 1 : 0;
  }
  return count > 0 ? sum / count : undefined;
}

double per_row(const Evaluation& evaluation, double sum) {
  return sum / static_cast<double>(evaluation.rows());
}

double accuracy(const Evaluation& evaluation) {
  return per_row(evaluation, static_cast<double>(evaluation.totals().right));
}

double log_loss(const Evaluation& evaluation) {
  return evaluation.totals().log_loss /
         static_cast<double>(evaluation.rows() * evaluation.objective().observed_width());
}

template <double (ClassScore::*measure)() const>
double of_decisions(const Evaluation& evaluation) {
  return mean_over_outputs(evaluation, [&](std::size_t i) -> std::optional<double> {
    const ClassScore& counts = evaluation.totals().classes[i];
    if (!evaluation.objective().averages(i, counts.actual + counts.predicted > 0))
      return std::nullopt;
    return (counts.*measure)();
  });
}

double auc(const Evaluation& evaluation) {
  return mean_over_outputs(evaluation, [&](std::size_t i) -> std::optional<double> {
    const double area = evaluation.objective().averages(i, true)
                            ? area_under_roc(evaluation.ranking(i))
                            : undefined;
    return std::isnan(area) ? std::nullopt : std::optional(area);
  });
}

double mean_average_precision(const Evaluation& evaluation) {
  return mean_over_outputs(evaluation, [&](std::size_t i) -> std::optional<double> {
    if (!evaluation.objective().averages(i, evaluation.totals().classes[i].actual > 0))
      return std::nullopt;
    return average_precision(evaluation.ranking(i));
  });
}

double rmse(const Evaluation& evaluation, std::size_t output) {
  return std::sqrt(per_row(evaluation, evaluation.totals().errors[output].squares));
}

double mae(const Evaluation& evaluation, std::size_t output) {
  return per_row(evaluation, evaluation.totals().errors[output].absolutes);
}

double r2(const Evaluation& evaluation, std::size_t output) {
  const Totals::Errors& sums = evaluation.totals().errors[output];
  if (evaluation.rows() < 2) return undefined;
  if (sums.deviations == 0) return sums.squares == 0 ? 1 : 0;
  return 1 - sums.squares / sums.deviations;
}

template <double (*of_output)(const Evaluation&, std::size_t)>
constexpr MetricTraits by_output(Metric metric, bool higher_is_better) {
  const auto mean = [](const Evaluation& evaluation) {
    return mean_over_outputs(evaluation, [&](std::size_t i) { return of_output(evaluation, i); });
  };
  return {metric, higher_is_better, mean, of_output};
}

constexpr bool higher = true;
constexpr bool lower = false;
constexpr std::array all_metrics{
    MetricTraits{Metric::accuracy, higher, accuracy},
    MetricTraits{Metric::precision, higher, of_decisions<&ClassScore::precision>},
    MetricTraits{Metric::recall, higher, of_decisions<&ClassScore::recall>},
    MetricTraits{Metric::f1, higher, of_decisions<&ClassScore::f1>},
    MetricTraits{Metric::auc, higher, auc},
    MetricTraits{Metric::average_precision, higher, mean_average_precision},
    MetricTraits{Metric::log_loss, lower, log_loss},
    by_output<rmse>(Metric::rmse, lower),
    by_output<mae>(Metric::mae, lower),
    by_output<r2>(Metric::r2, higher),
};
static_assert(all_metrics.size() == metric_names.names.size());

std::size_t outputs_scored_apart(Metric metric, const Objective& objective) {
  return traits_of(metric).of_output != nullptr && objective.width() > 1 ? objective.width() : 0;
}

}  // namespace

const MetricTraits& traits_of(Metric metric) {
  return *std::ranges::find(all_metrics, metric, &MetricTraits::metric);
}

ScoreName::ScoreName(const std::string& name) : base(name) {
  for (const std::string_view known : {"train_", "fold_", "val_", "test_"}) {
    if (!name.starts_with(known)) continue;
    prefix = known;
    base = name.substr(known.size());
  }
}

std::optional<Metric> ScoreName::metric() const {
  return metric_names.find(base.substr(0, base.find('.')));
}

bool higher_is_better(const std::string& score_name) {
  const std::optional<Metric> metric = ScoreName(score_name).metric();
  return metric && traits_of(*metric).higher_is_better;
}

std::vector<std::string> score_names(const Objective& objective, std::span<const Metric> metrics) {
  std::vector<std::string> names{"loss"};
  for (const Metric metric : metrics) {
    names.push_back(metric_names(metric));
    for (std::size_t i = 0; i < outputs_scored_apart(metric, objective); ++i)
      names.push_back(metric_names(metric) + "." + objective.targets().columns[i].name);
  }
  return names;
}

double score_of(const Evaluation& evaluation, Metric metric) {
  return traits_of(metric).of_all(evaluation);
}

Scores scores_of(const Evaluation& evaluation, std::span<const Metric> metrics) {
  std::vector<double> values{evaluation.loss()};
  for (const Metric metric : metrics) {
    values.push_back(score_of(evaluation, metric));
    for (std::size_t i = 0; i < outputs_scored_apart(metric, evaluation.objective()); ++i)
      values.push_back(traits_of(metric).of_output(evaluation, i));
  }
  Scores named;
  for (std::string& name : score_names(evaluation.objective(), metrics))
    named.emplace_back(std::move(name), values[named.size()]);
  return named;
}

}  // namespace vnet
