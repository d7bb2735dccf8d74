#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "vnet/core/array.hpp"
#include "vnet/core/error.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/data/targets/objective.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {
namespace {

double log_loss_at(double p) {
  return -std::log(std::max(p, std::numeric_limits<double>::epsilon()));
}

std::size_t largest_of(Objective::Values values) {
  return static_cast<std::size_t>(std::ranges::max_element(values) - values.begin());
}

// What all objectives share whose predictions are probabilities.
class Classification : public Objective {
 public:
  using Objective::Objective;

  [[nodiscard]] Task task() const final { return Task::classification; }
  [[nodiscard]] std::vector<std::string> output_names() const final { return targets().classes; }
  [[nodiscard]] std::size_t width() const final { return targets().classes.size(); }

  void check_outputs(std::size_t outputs) const override {
    require_width(outputs,
                  has_labels() ? fmt::format("{} has {}", quote(targets().columns.front().name),
                                             counted(width(), "class"))
                               : "data.target names " + counted(width(), "column"),
                  "");
  }

  void check_loss(const LossOptions& loss, const NetworkEnd& end) const override {
    if (loss.is_cross_entropy() || end.link != Link::none) return;
    throw Error(Failure::usage,
                fmt::format("a classifier trained with {} must give probabilities itself",
                            loss_names(loss.type)),
                "end the layers with Softmax or Sigmoid, or use a cross-entropy");
  }

  [[nodiscard]] std::vector<Metric> metrics() const final {
    return {Metric::accuracy, Metric::precision, Metric::recall,
            Metric::f1,       Metric::auc,       Metric::average_precision,
            Metric::log_loss, Metric::skill,     Metric::twin_share};
  }
  [[nodiscard]] Metric headline_metric() const final { return Metric::accuracy; }
  [[nodiscard]] Metric error_metric() const final { return Metric::log_loss; }

  // Rounded as `vnet predict` prints them, so that a threshold means the same to everyone.
  void predict(std::span<const float> outputs, Link link,
               std::span<double> prediction) const final {
    to_probabilities(outputs, link, prediction);
    for (double& probability : prediction) probability = static_cast<float>(probability);
  }

 protected:
  [[nodiscard]] bool has_labels() const { return targets().form == TargetForm::label; }

  virtual void to_probabilities(std::span<const float> outputs, Link link,
                                std::span<double> result) const {
    const double largest = *std::ranges::max_element(outputs);
    std::ranges::transform(outputs, result.begin(), [&](double output) {
      if (link == Link::softmax) return std::exp(output - largest);
      return link == Link::sigmoid ? logistic(output) : output;
    });
  }
};

// Each row has one class, named by a label or by a column for each class.
class Multiclass : public Classification {
 public:
  using Classification::Classification;

  [[nodiscard]] Truth read_truth(const Table& table, bool case_sensitive) const final {
    if (has_labels()) return read_labels(table, targets(), case_sensitive);
    Truth truth = read_flags(table, [](double value) -> const char* {
      if (value >= 0 && value <= 1) return nullptr;
      return "with one column for each class, targets are from 0 to 1; for quantities, pass --task "
             "regression";
    });
    for (std::size_t row = 0; row < table.rows; ++row) {
      if (!(std::abs(total_of(truth, row) - 1) > 0.01)) continue;  // a NaN is a missing target
      throw Error(Failure::file,
                  fmt::format("{}, {}: the targets add up to {}, not to 1", table.source,
                              table.place_of(row), total_of(truth, row)),
                  "if a row can have any number of labels, use BinaryCrossEntropy");
    }
    return truth;
  }

  // Shares that were rounded in the file must still add up to 1 for the gradient to be right.
  [[nodiscard]] Array encode(const Truth& truth) const final {
    Array encoded = Objective::encode(truth);
    // The loss has no place for an unknown label, and is then not reported.
    if (targets().admits_unknown_labels)
      std::ranges::replace(encoded.storage(), static_cast<float>(width()), 0.0F);
    for (std::size_t row = 0; row < truth.shape(0) && !has_labels(); ++row) {
      const double total = total_of(truth, row);
      for (std::size_t i = 0; i < width(); ++i)
        encoded(row, i) = static_cast<float>(truth(row, i) / total);
    }
    return encoded;
  }
  [[nodiscard]] bool encodes_class_indices() const final { return has_labels(); }

  [[nodiscard]] std::size_t strata() const final { return width(); }
  [[nodiscard]] std::size_t stratum_of(Values truth) const final {
    return has_labels() ? std::min(static_cast<std::size_t>(truth.front()), width() - 1)
                        : largest_of(truth);
  }

  [[nodiscard]] NetworkEnd default_end(std::optional<LossKind> loss) const override {
    return {.link = loss == LossKind::binary_cross_entropy ? Link::sigmoid : Link::softmax,
            .width = width()};
  }

  [[nodiscard]] LossKind default_loss(const NetworkEnd& end) const final {
    const bool binary = end.link == Link::sigmoid || (end.width == 1U && end.link != Link::softmax);
    return binary ? LossKind::binary_cross_entropy : LossKind::categorical_cross_entropy;
  }

  [[nodiscard]] std::optional<std::size_t> decide(Values prediction,
                                                  double /*threshold*/) const override {
    return largest_of(prediction);
  }

  void append_observed(Values truth, std::vector<double>& observed) const final {
    observed.push_back(has_labels() ? truth.front() : static_cast<double>(largest_of(truth)));
  }
  [[nodiscard]] std::size_t observed_width() const final { return 1; }
  [[nodiscard]] double actual(Values observed, std::size_t output) const final {
    return observed.front() == static_cast<double>(output) ? 1 : 0;
  }

  void tally(Values prediction, Values observed, double threshold, double weight,
             Totals& totals) const final {
    const auto label = static_cast<std::size_t>(observed.front());
    const std::size_t guess = decide(prediction, threshold).value();
    totals.classes.resize(prediction.size());
    totals.classes[guess].predicted += weight;
    if (label == prediction.size()) {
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

  [[nodiscard]] double error_over_naive(const Totals& totals, Values naive) const final {
    double loss = totals.unknown * log_loss_at(0);
    for (std::size_t i = 0; i < totals.classes.size(); ++i)
      loss += totals.classes[i].actual * log_loss_at(naive[i]);
    return totals.log_loss / loss;
  }

  void review(const Table& table, const Truth& /*truth*/, const RowList& rows,
              Notes& notes) const final {
    constexpr std::size_t fewest_classes = 10;
    if (width() < fewest_classes || 2 * width() <= rows.size()) return;
    notes.finding(
        fmt::format("{}: the target has {} in {}, too few rows to learn each from; check that it "
                    "is the right column, and for a quantity pass --task regression",
                    table.source, counted(width(), "class"), counted(rows.size(), "row")));
  }

  [[nodiscard]] bool averages(std::size_t /*class_index*/, bool occurs) const override {
    return occurs;
  }

 protected:
  void to_probabilities(std::span<const float> outputs, Link link,
                        std::span<double> result) const override {
    Classification::to_probabilities(outputs, link, result);
    const double total = std::accumulate(result.begin(), result.end(), 0.0);
    if (total == 0) return;
    for (double& probability : result) probability /= total;
  }

 private:
  static double total_of(const Truth& truth, std::size_t row) {
    const Values shares = row_of(truth, row);
    return std::accumulate(shares.begin(), shares.end(), 0.0);
  }
};

// Two classes, of which one is the positive. With labels, one output will do: it is about the
// second.
class Binary final : public Multiclass {
 public:
  using Multiclass::Multiclass;

  [[nodiscard]] NetworkEnd default_end(std::optional<LossKind> loss) const override {
    NetworkEnd end = Multiclass::default_end(loss);
    if (has_labels() && end.link == Link::sigmoid) end.width = 1;
    return end;
  }

  void check_outputs(std::size_t outputs) const override {
    if (outputs != 1 || !has_labels()) Multiclass::check_outputs(outputs);
  }

  [[nodiscard]] std::optional<std::size_t> decide(Values prediction,
                                                  double threshold) const override {
    const std::size_t index = targets().positive;
    return prediction[index] >= threshold ? index : 1 - index;
  }
  [[nodiscard]] std::optional<std::size_t> positive() const override { return targets().positive; }
  [[nodiscard]] bool has_threshold() const override { return true; }
  [[nodiscard]] bool averages(std::size_t class_index, bool /*occurs*/) const override {
    return class_index == targets().positive;
  }

 private:
  void to_probabilities(std::span<const float> outputs, Link link,
                        std::span<double> result) const override {
    if (outputs.size() > 1) return Multiclass::to_probabilities(outputs, link, result);
    result[1] = link == Link::sigmoid ? logistic(outputs[0]) : outputs[0];
    result[0] = link == Link::sigmoid ? logistic(-outputs[0]) : 1 - result[1];
  }
};

// Each column is a question of its own.
class MultiLabel final : public Classification {
 public:
  using Classification::Classification;

  [[nodiscard]] std::string name() const override { return "multi-label classification"; }

  [[nodiscard]] Truth read_truth(const Table& table, bool /*case_sensitive*/) const override {
    return read_flags(table, [](double value) -> const char* {
      if (value == 0 || value == 1) return nullptr;
      return "multi-label targets are 0 or 1; for quantities, pass --task regression";
    });
  }

  [[nodiscard]] NetworkEnd default_end(std::optional<LossKind> /*loss*/) const override {
    return {.link = Link::sigmoid, .width = width()};
  }
  [[nodiscard]] LossKind default_loss(const NetworkEnd& /*end*/) const override {
    return LossKind::binary_cross_entropy;
  }

  void check_loss(const LossOptions& loss, const NetworkEnd& end) const override {
    if (loss.type == LossKind::categorical_cross_entropy) {
      throw Error(Failure::usage, loss_names(loss.type) + " is for rows that have one class each",
                  "use BinaryCrossEntropy");
    }
    Classification::check_loss(loss, end);
  }

  [[nodiscard]] bool has_threshold() const override { return true; }

  [[nodiscard]] double error_over_naive(const Totals& totals, Values naive) const override {
    double loss = 0;
    for (std::size_t i = 0; i < totals.classes.size(); ++i) {
      const double positives = totals.classes[i].actual;
      loss +=
          positives * log_loss_at(naive[i]) + (totals.rows - positives) * log_loss_at(1 - naive[i]);
    }
    return totals.log_loss / loss;
  }

  void tally(Values prediction, Values observed, double threshold, double weight,
             Totals& totals) const override {
    totals.classes.resize(width());
    bool all_right = true;
    for (std::size_t i = 0; i < observed.size(); ++i) {
      const bool has = observed[i] == 1;
      const bool guessed = prediction[i] >= threshold;
      totals.classes[i].actual += has ? weight : 0;
      totals.classes[i].predicted += guessed ? weight : 0;
      totals.classes[i].correct += has && guessed ? weight : 0;
      totals.log_loss += weight * log_loss_at(has ? prediction[i] : 1 - prediction[i]);
      all_right = all_right && has == guessed;
    }
    totals.right += all_right ? weight : 0;
  }

  std::size_t append_choices(Values prediction, std::vector<double>& outcomes) const override {
    for (const double probability : prediction)
      outcomes.insert(outcomes.end(), {probability, 1 - probability});
    return 2;
  }
};

}  // namespace

SharedObjective make_classification(Targets targets) {
  if (targets.is_binary()) return std::make_shared<Binary>(std::move(targets));
  if (targets.picks_one_class()) return std::make_shared<Multiclass>(std::move(targets));
  return std::make_shared<MultiLabel>(std::move(targets));
}

}  // namespace vnet
