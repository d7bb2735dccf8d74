
#include "vnet/core/array.hpp"
#include "vnet/core/error.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/objective/objective.hpp"
#include "vnet/objective/outliers.hpp"
#include "vnet/table/numbers.hpp"
#include "vnet/table/table.hpp"

namespace vnet {
namespace {

class Regression final : public Objective {
 public:
  using Objective::Objective;

  [[nodiscard]] Task task() const override { return Task::regression; }

  [[nodiscard]] Truth read_truth(const Table& table, bool /*case_sensitive*/) const override {
    const auto objection = [this](double value) -> const char* {
      if (targets().logarithmic && value <= 0)
        return "data.target_transform \"log\" needs targets above 0";
      if (std::abs(value) <= 1e30) return nullptr;
      return "it is too large; if it marks a missing value, list it in data.missing";
    };
    return read_values(
        table, {.read_text = plain_number,
                .text_hint = "a regression needs numbers; for classes, pass --task classification",
                .objection = objection});
  }

  [[nodiscard]] Targets fitted(const Truth& truth, const RowList& rows) const override {
    Targets scaled = targets();
    std::vector<double> values(rows.size());
    for (std::size_t i = 0; i < width(); ++i) {
      std::ranges::transform(rows, values.begin(),
                             [&](std::uint32_t row) { return transformed(truth(row, i)); });
      const auto [lowest, highest] = std::ranges::minmax(values);
      scaled.columns[i].scaling = lowest == highest ? Scaling{lowest, 1} : standard_scaling(values);
    }
    return scaled;
  }

  [[nodiscard]] Array encode(const Truth& truth) const override {
    Array encoded = Array::from_shape(truth.shape());
    for (std::size_t row = 0; row < truth.shape(0); ++row) {
      for (std::size_t i = 0; i < width(); ++i)
        encoded(row, i) =
            static_cast<float>(targets().columns[i].scaling.apply(transformed(truth(row, i))));
    }
    return encoded;
  }

  [[nodiscard]] NetworkEnd default_end(std::optional<LossKind> /*loss*/) const override {
    return {.width = width()};
  }

  void check_outputs(std::size_t outputs) const override {
    require_width(outputs, "data.target names " + counted(width(), "column"),
                  ", or pass --task classification");
  }

  [[nodiscard]] LossKind default_loss(const NetworkEnd& /*end*/) const override {
    return LossKind::mean_squared_error;
  }

  void check_loss(const LossOptions& loss, const NetworkEnd& /*end*/) const override {
    if (!loss.is_cross_entropy()) return;
    throw Error(Failure::usage,
                loss_names(loss.type) + " is for classes, but data.task is regression",
                "use MeanSquaredError, MeanAbsoluteError or Huber");
  }

  [[nodiscard]] std::vector<std::string> output_names() const override { return targets().names(); }
  [[nodiscard]] std::size_t width() const override { return targets().columns.size(); }

  void predict(std::span<const float> outputs, Link link,
               std::span<double> prediction) const override {
    for (std::size_t i = 0; i < prediction.size(); ++i) {
      const double value = targets().columns[i].scaling.undo(
          link == Link::sigmoid ? logistic(outputs[i]) : outputs[i]);
      prediction[i] = targets().logarithmic ? std::exp(value) : value;
    }
  }

  [[nodiscard]] std::vector<Metric> metrics() const override {
    return {Metric::rmse, Metric::mae, Metric::r2, Metric::skill, Metric::twin_share};
  }
  [[nodiscard]] Metric headline_metric() const override { return Metric::rmse; }
  [[nodiscard]] Metric error_metric() const override { return Metric::rmse; }

  void review(const Table& table, const Truth& truth, const RowList& rows,
              Notes& notes) const override {
    for (std::size_t i = 0; i < width(); ++i) {
      std::vector<double> values;
      values.reserve(rows.size());
      for (const std::uint32_t row : rows) values.push_back(transformed(truth(row, i)));
      review_values({table, *table.with_role(Role::target)[i], rows, values, targets().logarithmic},
                    notes);
    }
  }

  [[nodiscard]] double error_over_naive(const Totals& totals, Values naive) const override {
    double sum = 0;
    for (std::size_t i = 0; i < totals.errors.size(); ++i) {
      const Totals::Errors& sums = totals.errors[i];
      sum += sums.squares /
             (sums.deviations + totals.rows * (sums.mean - naive[i]) * (sums.mean - naive[i]));
    }
    return sum / static_cast<double>(totals.errors.size());
  }

  void tally(Values prediction, Values observed, double /*threshold*/, double weight,
             Totals& totals) const override {
    totals.errors.resize(observed.size());
    for (std::size_t i = 0; i < observed.size(); ++i) {
      Totals::Errors& sums = totals.errors[i];
      const double error = observed[i] - prediction[i];
      sums.squares += weight * error * error;
      sums.absolutes += weight * std::abs(error);
      const double offset = observed[i] - sums.mean;  // Welford's update
      sums.mean += weight * offset / totals.rows;
      sums.deviations += weight * offset * (observed[i] - sums.mean);
    }
  }

 private:
  [[nodiscard]] double transformed(double value) const {
    return targets().logarithmic ? std::log(value) : value;
  }
};

}  // namespace

SharedObjective make_regression(Targets targets) {
  return std::make_shared<Regression>(std::move(targets));
}

}  // namespace vnet
