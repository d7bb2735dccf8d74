#include "vnet/data/targets/regression.hpp"

#include "vnet/core/error.hpp"
#include "vnet/data/targets/outliers.hpp"

namespace vnet {

const char* Regression::objection_to(double value) const {
  if (targets().transform == TargetTransform::log && value <= 0)
    return "data.target_transform \"log\" needs targets above 0; \"log1p\" takes 0 too";
  if (targets().transform == TargetTransform::log1p && value <= -1)
    return "data.target_transform \"log1p\" needs targets above -1";
  return std::abs(value) <= 1e30
             ? nullptr
             : "it is too large; if it marks a missing value, list it in data.missing";
}

Truth Regression::read_truth(const Table& table, bool /*case_sensitive*/) const {
  return read_values(
      table, {.read_text = plain_number,
              .text_hint = "a regression needs numbers; for classes, pass --task classification",
              .objection = [this](double value) { return objection_to(value); }});
}

Targets Regression::fitted(const Truth& truth, const RowList& rows) const {
  Targets scaled = targets();
  std::vector<double> values(rows.size());
  for (std::size_t i = 0; i < point_width(); ++i) {
    std::ranges::transform(rows, values.begin(),
                           [&](std::uint32_t row) { return scaled.transformed(truth(row, i)); });
    const auto [lowest, highest] = std::ranges::minmax(values);
    scaled.columns[i].scaling = lowest == highest ? Scaling{lowest, 1} : standard_scaling(values);
  }
  return scaled;
}

TargetRange Regression::natural_range(const Truth& truth, const RowList& rows) const {
  double lowest = HUGE_VAL;
  for (const std::uint32_t row : rows)
    lowest = std::min(lowest, std::ranges::min(row_of(truth, row)));
  return lowest >= 0 ? TargetRange{.min = 0} : TargetRange{};
}

void Regression::review(const Table& table, const Truth& truth, const RowList& rows,
                        Notes& notes) const {
  const bool suits_long_tails =
      targets().transform != TargetTransform::none || error_metric() != Metric::rmse;
  for (std::size_t i = 0; i < point_width(); ++i) {
    std::vector<double> values;
    values.reserve(rows.size());
    for (const std::uint32_t row : rows) values.push_back(targets().transformed(truth(row, i)));
    review_values({table, *table.with_role(Role::target)[i], rows, values, suits_long_tails},
                  notes);
  }
}

Array Regression::encode(const Truth& truth) const {
  Array encoded = Array::from_shape(truth.shape());
  for (std::size_t row = 0; row < truth.shape(0); ++row) {
    for (std::size_t i = 0; i < point_width(); ++i)
      encoded(row, i) = static_cast<float>(
          targets().columns[i].scaling.apply(targets().transformed(truth(row, i))));
  }
  return encoded;
}

void Regression::check_outputs(std::size_t outputs) const {
  require_width(outputs, "data.target names " + counted(width(), "column"),
                ", or pass --task classification");
}

void Regression::check_loss(const LossOptions& loss, const NetworkEnd& /*end*/) const {
  if (loss.is_cross_entropy())
    throw Error(Failure::usage,
                loss_names(loss.type) + " is for classes, but data.task is regression",
                "use MeanSquaredError, MeanAbsoluteError or Huber");
  const std::optional<double> power =
      loss.has_log_link() ? std::optional(loss.variance_power()) : std::nullopt;
  if (power != targets().variance_power ||
      !std::ranges::equal(std::span(loss.quantiles).first(loss.quantile_count),
                          targets().quantiles))
    throw Error(
        Failure::usage,
        "init_from names a model whose outputs mean something else than those of the loss " +
            loss_names(loss.type),
        "keep the model's loss, or train without init_from");
}

double Regression::value_of(double output, std::size_t target) const {
  return std::clamp(targets().untransformed(targets().columns[target].scaling.undo(output)),
                    targets().range.min, targets().range.max);
}

void Regression::predict(std::span<const float> outputs, Link link,
                         std::span<double> prediction) const {
  for (std::size_t i = 0; i < prediction.size(); ++i)
    prediction[i] = value_of(link == Link::sigmoid ? logistic(outputs[i]) : outputs[i], i);
}

double Regression::additive(std::span<const float> outputs, Link link, std::size_t index) const {
  thread_local std::vector<double> prediction;
  prediction.resize(width());
  predict(outputs, link, prediction);
  return targets().transformed(prediction[index]);
}

std::string Regression::additive_unit(const std::string& name) const {
  return targets().transform == TargetTransform::none
             ? name
             : fmt::format("{}({})", transform_names(targets().transform), name);
}

void Regression::tally(Values prediction, Values observed, double /*threshold*/, double weight,
                       Totals& totals) const {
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

double Regression::error_over_naive(const Totals& totals, Values naive) const {
  double sum = 0;
  for (std::size_t i = 0; i < totals.errors.size(); ++i) {
    const Totals::Errors& sums = totals.errors[i];
    sum += sums.squares /
           (sums.deviations + totals.rows * (sums.mean - naive[i]) * (sums.mean - naive[i]));
  }
  return sum / static_cast<double>(totals.errors.size());
}

SharedObjective make_regression(Targets targets) {
  if (!targets.quantiles.empty()) return make_quantile_regression(std::move(targets));
  if (targets.variance_power) return make_log_link_regression(std::move(targets));
  return std::make_shared<Regression>(std::move(targets));
}

}  // namespace vnet
