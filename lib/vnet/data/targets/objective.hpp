#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vnet/core/array.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/data/targets/targets.hpp"
#include "vnet/model/metrics/totals.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

/// What turns a network's outputs into probabilities.
enum class Link : std::uint8_t { none, softmax, sigmoid };

/// How a list of layers ends.
struct NetworkEnd {
  Link link = Link::none;              ///< That its last layer applies.
  bool is_unbounded = true;            ///< Whether its outputs can reach any value.
  std::optional<std::size_t> width{};  ///< Of its last affine layer.
};

class Objective;
using SharedObjective = std::shared_ptr<const Objective>;

/// One kind of output: how its targets are read, the network and the loss that it needs, how
/// outputs become predictions, and how those are scored. Immutable.
class Objective {
 public:
  using Values = std::span<const double>;

  explicit Objective(Targets targets) : targets_(std::move(targets)) {}
  Objective(const Objective&) = delete;
  Objective& operator=(const Objective&) = delete;
  virtual ~Objective() = default;

  [[nodiscard]] const Targets& targets() const { return targets_; }
  [[nodiscard]] virtual Task task() const = 0;
  /// For people, such as `multi-label classification`.
  [[nodiscard]] virtual std::string name() const { return task_names(task()); }

  // From the table to the loss.

  [[nodiscard]] virtual Truth read_truth(const Table& table, bool case_sensitive) const = 0;
  /// With whatever it fits to the targets of the training rows.
  [[nodiscard]] virtual Targets fitted(const Truth& /*truth*/, const RowList& /*rows*/) const {
    return targets_;
  }
  /// Bounds that these targets evidently keep to.
  [[nodiscard]] virtual TargetRange natural_range(const Truth& /*truth*/,
                                                  const RowList& /*rows*/) const {
    return {};
  }
  /// Points out targets that are probably not what the user means.
  virtual void review(const Table& /*table*/, const Truth& /*truth*/, const RowList& /*rows*/,
                      Notes& /*notes*/) const {}
  /// What the loss compares the network's outputs with.
  [[nodiscard]] virtual Array encode(const Truth& truth) const;
  [[nodiscard]] virtual bool encodes_class_indices() const { return false; }

  /// The sets of rows that a split keeps in proportion: the classes if each row has one, and else
  /// just one set.
  [[nodiscard]] virtual std::size_t strata() const { return 1; }
  [[nodiscard]] virtual std::size_t stratum_of(Values /*truth*/) const { return 0; }
  [[nodiscard]] std::vector<std::size_t> count_strata(const Truth& truth,
                                                      const RowList& rows) const;

  // The network and its loss.

  /// The end of the default network, for a loss that may have been chosen.
  [[nodiscard]] virtual NetworkEnd default_end(std::optional<LossKind> loss) const = 0;
  virtual void check_outputs(std::size_t outputs) const = 0;
  [[nodiscard]] virtual LossKind default_loss(const NetworkEnd& end) const = 0;
  virtual void check_loss(const LossOptions& loss, const NetworkEnd& end) const = 0;

  // Predictions.

  /// The name of each value of a prediction: the classes, or the targets.
  [[nodiscard]] virtual std::vector<std::string> output_names() const = 0;
  [[nodiscard]] virtual std::size_t width() const = 0;
  /// How many of a prediction's first values answer to a class or a target. Quantiles follow them.
  [[nodiscard]] virtual std::size_t point_width() const { return width(); }
  /// One value of a prediction, on the scale where the effects of columns add up.
  [[nodiscard]] virtual double additive(std::span<const float> outputs, Link link,
                                        std::size_t index) const;
  /// Names that scale, for the value of this name.
  [[nodiscard]] virtual std::string additive_unit(const std::string& name) const;
  virtual void predict(std::span<const float> outputs, Link link,
                       std::span<double> prediction) const = 0;
  /// The one class that a prediction is taken for, if it picks one.
  [[nodiscard]] virtual std::optional<std::size_t> decide(Values /*prediction*/,
                                                          double /*threshold*/) const {
    return std::nullopt;
  }
  /// Of two classes, the one that metrics and the threshold are about.
  [[nodiscard]] virtual std::optional<std::size_t> positive() const { return std::nullopt; }
  [[nodiscard]] virtual bool has_threshold() const { return false; }
  /// Refuses a threshold where there is nothing for it to decide.
  void check_threshold_applies(const std::string& place) const;

  // Scores.

  [[nodiscard]] virtual std::vector<Metric> metrics() const = 0;
  /// The metric that people ask for first, and the one that tells models apart best.
  [[nodiscard]] virtual Metric headline_metric() const = 0;
  [[nodiscard]] virtual Metric error_metric() const = 0;

  /// A row's truth as scoring keeps it, in `observed_width` values.
  virtual void append_observed(Values truth, std::vector<double>& observed) const;
  [[nodiscard]] virtual std::size_t observed_width() const { return point_width(); }
  /// What a perfect prediction would be for one output.
  [[nodiscard]] virtual double actual(Values observed, std::size_t output) const {
    return observed[output];
  }
  /// Adds a row whose weight `totals.rows` counts already.
  virtual void tally(Values prediction, Values observed, double threshold, double weight,
                     Totals& totals) const = 0;
  /// The error of the rows' predictions over that of always predicting `naive`.
  [[nodiscard]] virtual double error_over_naive(const Totals& totals, Values naive) const = 0;
  /// Whether a class counts in a mean over classes, given whether the rows have it at all.
  [[nodiscard]] virtual bool averages(std::size_t /*class_index*/, bool /*occurs*/) const {
    return true;
  }
  /// Appends a prediction as choices between outcomes that exclude each other, and returns how many
  /// outcomes each has.
  virtual std::size_t append_choices(Values prediction, std::vector<double>& outcomes) const;

 protected:
  /// Refuses another number of outputs than `width`. `reason` says what asks for that many.
  void require_width(std::size_t outputs, const std::string& reason,
                     std::string_view other_remedy) const;

 private:
  Targets targets_;
};

/// The objective for the targets' form.
[[nodiscard]] SharedObjective make_objective(Targets targets);
[[nodiscard]] SharedObjective make_regression(Targets targets);
/// Of two classes, of more, or of several labels to a row.
[[nodiscard]] SharedObjective make_classification(Targets targets);

[[nodiscard]] inline double logistic(double x) { return 1 / (1 + std::exp(-x)); }

}  // namespace vnet
