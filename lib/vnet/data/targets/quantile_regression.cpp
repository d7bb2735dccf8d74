

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "vnet/core/array.hpp"
#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/targets/objective.hpp"
#include "vnet/data/targets/regression.hpp"
#include "vnet/data/targets/targets.hpp"
#include "vnet/model/metrics/totals.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/spec/training_options.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {

namespace {

// A prediction is the central quantile, and then all of them.
class QuantileRegression final : public Regression {
 public:
  using Regression::Regression;

  [[nodiscard]] Array encode(const Truth& truth) const override {
    const Array once = Regression::encode(truth);
    Array encoded = Array::from_shape({truth.shape(0), levels().size()});
    for (std::size_t row = 0; row < truth.shape(0); ++row)
      std::fill_n(&encoded(row, 0), levels().size(), once(row, 0));
    return encoded;
  }

  [[nodiscard]] NetworkEnd default_end(std::optional<LossKind> /*loss*/) const override {
    return {.width = levels().size()};
  }

  void check_outputs(std::size_t outputs) const override {
    if (outputs == levels().size()) return;
    throw Error(Failure::usage,
                fmt::format("layers ends with {}, but the loss has {}", counted(outputs, "output"),
                            counted(levels().size(), "quantile")),
                "give the last DenseLayer or Linear an output for each");
  }

  [[nodiscard]] std::vector<std::string> output_names() const override {
    std::vector<std::string> names = targets().names();
    for (const double level : levels()) names.push_back("q_" + number_text(level));
    return names;
  }

  [[nodiscard]] std::size_t width() const override { return 1 + levels().size(); }

  void predict(std::span<const float> outputs, Link /*link*/,
               std::span<double> prediction) const override {
    const std::span quantiles = prediction.subspan(1);
    std::ranges::transform(outputs, quantiles.begin(),
                           [&](float output) { return value_of(output, 0); });
    // Putting quantiles that cross in order never raises the pinball loss.
    std::ranges::sort(quantiles,
                      [](double a, double b) { return std::is_lt(std::weak_order(a, b)); });
    prediction[0] = quantiles[central_quantile(levels())];
  }

  [[nodiscard]] std::vector<Metric> metrics() const override {
    return {Metric::pinball, Metric::rmse, Metric::mae, Metric::r2, Metric::twin_share};
  }
  [[nodiscard]] Metric error_metric() const override { return Metric::pinball; }
  [[nodiscard]] double actual(Values observed, std::size_t /*output*/) const override {
    return observed[0];
  }

  void tally(Values prediction, Values observed, double threshold, double weight,
             Totals& totals) const override {
    Regression::tally(prediction, observed, threshold, weight, totals);
    for (std::size_t i = 0; i < levels().size(); ++i) {
      const double excess = observed[0] - prediction[1 + i];
      totals.own_error += weight * excess * (levels()[i] - (excess < 0 ? 1 : 0)) /
                          static_cast<double>(levels().size());
    }
  }

  // A quantile does not try to beat the mean.
  [[nodiscard]] double error_over_naive(const Totals& /*totals*/, Values /*naive*/) const override {
    return std::nan("");
  }

 private:
  [[nodiscard]] const std::vector<double>& levels() const { return targets().quantiles; }
};

}  // namespace

std::size_t central_quantile(std::span<const double> quantiles) {
  return static_cast<std::size_t>(
      std::ranges::min_element(quantiles, {}, [](double level) { return std::abs(level - 0.5); }) -
      quantiles.begin());
}

SharedObjective make_quantile_regression(Targets targets) {
  return std::make_shared<QuantileRegression>(std::move(targets));
}

}  // namespace vnet
