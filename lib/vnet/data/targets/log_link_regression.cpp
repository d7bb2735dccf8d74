

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "vnet/data/targets/objective.hpp"
#include "vnet/data/targets/regression.hpp"
#include "vnet/data/targets/targets.hpp"
#include "vnet/model/metrics/totals.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/spec/training_options.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

namespace {

// As scikit-learn's mean_tweedie_deviance has it for one row.
double unit_deviance(double target, double mean, double power) {
  if (target == 0) return 2 * std::pow(mean, 2 - power) / (2 - power);
  const double gap = std::log(target / mean);
  const auto rise = [gap](double rate) { return rate == 0 ? gap : std::expm1(rate * gap) / rate; };
  return 2 * (target * std::pow(mean, 1 - power) * rise(1 - power) -
              std::pow(mean, 2 - power) * rise(2 - power));
}

class LogLinkRegression final : public Regression {
 public:
  using Regression::Regression;

  // In units of their mean, counts of any size start at an output of 0.
  [[nodiscard]] Targets fitted(const Truth& truth, const RowList& rows) const override {
    Targets scaled = Regression::fitted(truth, rows);
    for (Target& target : scaled.columns)
      target.scaling = {0, target.scaling.center > 0 ? target.scaling.center : 1};
    return scaled;
  }

  void predict(std::span<const float> outputs, Link /*link*/,
               std::span<double> prediction) const override {
    for (std::size_t i = 0; i < prediction.size(); ++i)
      prediction[i] =
          value_of(std::exp(static_cast<double>(std::clamp(outputs[i], -LossOptions::log_mean_bound,
                                                           LossOptions::log_mean_bound))),
                   i);
  }

  [[nodiscard]] std::vector<Metric> metrics() const override {
    std::vector<Metric> all = Regression::metrics();
    all.insert(all.begin(), error_metric());
    if (power() == 1) all.push_back(Metric::tweedie_deviance);
    return all;
  }

  [[nodiscard]] Metric error_metric() const override {
    return power() == 1 ? Metric::poisson_deviance : Metric::tweedie_deviance;
  }

  void tally(Values prediction, Values observed, double threshold, double weight,
             Totals& totals) const override {
    Regression::tally(prediction, observed, threshold, weight, totals);
    for (std::size_t i = 0; i < observed.size(); ++i)
      totals.own_error += weight * unit_deviance(observed[i], prediction[i], power()) /
                          static_cast<double>(observed.size());
  }

 private:
  [[nodiscard]] double power() const { return targets().variance_power.value_or(1); }

  [[nodiscard]] const char* objection_to(double value) const override {
    if (value < 0) return "the losses Poisson and Tweedie need targets of at least 0";
    if (value == 0 && power() == 2)
      return "Tweedie with a power of 2 needs targets above 0; a lower power takes 0 too";
    return Regression::objection_to(value);
  }
};

}  // namespace

SharedObjective make_log_link_regression(Targets targets) {
  return std::make_shared<LogLinkRegression>(std::move(targets));
}

}  // namespace vnet
