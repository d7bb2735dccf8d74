#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnet/core/array.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/data/targets/objective.hpp"
#include "vnet/data/targets/targets.hpp"
#include "vnet/model/metrics/totals.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/spec/training_options.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

/// Predicts each target's typical value. The losses that predict something else derive from it.
class Regression : public Objective {
 public:
  using Objective::Objective;

  [[nodiscard]] Task task() const override { return Task::regression; }
  [[nodiscard]] Truth read_truth(const Table& table, bool case_sensitive) const override;
  [[nodiscard]] Targets fitted(const Truth& truth, const RowList& rows) const override;
  [[nodiscard]] TargetRange natural_range(const Truth& truth, const RowList& rows) const override;
  void review(const Table& table, const Truth& truth, const RowList& rows,
              Notes& notes) const override;
  [[nodiscard]] Array encode(const Truth& truth) const override;

  [[nodiscard]] NetworkEnd default_end(std::optional<LossKind> /*loss*/) const override {
    return {.width = width()};
  }
  void check_outputs(std::size_t outputs) const override;
  [[nodiscard]] LossKind default_loss(const NetworkEnd& /*end*/) const override {
    return LossKind::mean_squared_error;
  }
  void check_loss(const LossOptions& loss, const NetworkEnd& end) const override;

  [[nodiscard]] std::vector<std::string> output_names() const override { return targets().names(); }
  [[nodiscard]] std::size_t width() const override { return point_width(); }
  [[nodiscard]] std::size_t point_width() const override { return targets().columns.size(); }
  void predict(std::span<const float> outputs, Link link,
               std::span<double> prediction) const override;
  [[nodiscard]] double additive(std::span<const float> outputs, Link link,
                                std::size_t index) const override;
  [[nodiscard]] std::string additive_unit(const std::string& name) const override;

  [[nodiscard]] std::vector<Metric> metrics() const override {
    return {Metric::rmse, Metric::mae, Metric::r2, Metric::skill, Metric::twin_share};
  }
  [[nodiscard]] Metric headline_metric() const override { return error_metric(); }
  [[nodiscard]] Metric error_metric() const override { return Metric::rmse; }
  void tally(Values prediction, Values observed, double threshold, double weight,
             Totals& totals) const override;
  [[nodiscard]] double error_over_naive(const Totals& totals, Values naive) const override;

 protected:
  /// Null if the value will do as a target, and else the hint.
  [[nodiscard]] virtual const char* objection_to(double value) const;
  /// What an output of the network stands for, in a target's units and within its range.
  [[nodiscard]] double value_of(double output, std::size_t target) const;
};

[[nodiscard]] SharedObjective make_quantile_regression(Targets targets);
/// For the losses Poisson and Tweedie.
[[nodiscard]] SharedObjective make_log_link_regression(Targets targets);

/// Of rising quantiles, the one that serves as the prediction: the nearest to the median.
[[nodiscard]] std::size_t central_quantile(std::span<const double> quantiles);

}  // namespace vnet
