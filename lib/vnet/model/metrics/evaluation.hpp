#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "vnet/data/dataset/known_rows.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/targets/targets.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/model/metrics/ranking.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/model/metrics/totals.hpp"

namespace vnet {

struct ScoredRow {
  std::span<const double> prediction;
  std::span<const double> observed;  ///< Its truth, as the targets observes it.
  float loss = 0;
  RowFacts facts{};
  float exposure = 1;  ///< In units of a typical row's.
  std::span<const double>
      naive{};  ///< A row of a series has its own naive forecasts, as `Dataset` has them.
};

enum class Weighing : std::uint8_t { equal, by_weight };

/// The one prediction for all training rows that has the lowest loss: their shares of the classes,
/// their mean or their quantiles. With an exposure it is a rate.
struct Naive {
  std::vector<double> equal{}, weighted{};
  /// The regression of an earlier release has the plain mean, whatever its loss.
  bool follows_loss = false;

  [[nodiscard]] const std::vector<double>& of(Weighing weighing) const {
    return weighing == Weighing::by_weight && !weighted.empty() ? weighted : equal;
  }
};

/// What is known of a model's training rows. Whatever it points to must outlive the evaluation.
struct Reference {
  const Naive* naive = nullptr;  ///< If unknown, the scored rows' own stands in.
  const KnownRows* trained = nullptr;
};

/// The threshold that decides each row. Where it is fitted on the scored rows, each fifth of them
/// has the one that fits the others.
struct Thresholds {
  static constexpr std::size_t parts = 5;
  std::array<double, parts> by_part{};

  // NOLINTNEXTLINE(google-explicit-constructor): nearly every caller has one for all rows
  Thresholds(double for_all) { by_part.fill(for_all); }

  [[nodiscard]] double of(const RowFacts& row) const { return by_part.at(row.cluster % parts); }
};

/// Predictions beside the truth of the same rows. The totals are of all rows. So are the kept rows,
/// unless they would outgrow the memory limit, and then they are a random sample.
class Evaluation {
 public:
  /// `targets` must outlive it.
  Evaluation(const Targets& targets, const Thresholds& thresholds, Reference reference = {});

  /// Makes room for so many more rows.
  void expect(std::size_t rows);
  void add(const ScoredRow& row);
  /// Adds a row to other totals, as `add` does to this evaluation's.
  void tally(const ScoredRow& row, Weighing weighing, Totals& totals) const;

  [[nodiscard]] const Targets& targets() const { return *targets_; }

  [[nodiscard]] const Totals& totals(Weighing weighing = Weighing::equal) const {
    return weighing == Weighing::equal ? totals_ : weighted_;
  }
  [[nodiscard]] std::size_t rows() const { return static_cast<std::size_t>(totals_.rows); }
  /// By weight if the rows have weights.
  [[nodiscard]] Weighing weighing() const {
    return weighted_.rows > 0 ? Weighing::by_weight : Weighing::equal;
  }
  [[nodiscard]] std::vector<double> naive(Weighing weighing) const;
  /// The naive prediction for one row. In a series it is of the kind that serves all rows better.
  [[nodiscard]] std::vector<double> naive_for(const ScoredRow& row, Weighing weighing) const;

  [[nodiscard]] std::size_t kept_rows() const { return kept_.size(); }
  [[nodiscard]] ScoredRow kept(std::size_t row) const {
    return {prediction(row),     {&observed_[row * observed_width_], observed_width_},
            kept_[row].loss,     kept_[row].facts,
            kept_[row].exposure, std::span(naive_).subspan(row * naive_width(), naive_width())};
  }
  [[nodiscard]] std::span<const double> prediction(std::size_t row) const {
    return {&predictions_[row * width_], width_};
  }
  [[nodiscard]] double predicted(std::size_t row, std::size_t output) const {
    return prediction(row)[output];
  }
  /// For a class, 1 if the row has it and else 0.
  [[nodiscard]] double actual(std::size_t row, std::size_t output) const {
    return actual_output(*targets_, {&observed_[row * observed_width_], observed_width_}, output);
  }
  [[nodiscard]] float weight(std::size_t row, Weighing weighing) const {
    return weighing == Weighing::equal ? 1 : kept_[row].facts.weight;
  }

  /// Whether the row is known to have no duplicate in training.
  [[nodiscard]] bool is_surely_new(std::size_t row) const {
    return reference_.trained != nullptr &&
           reference_.trained->excludes(kept_[row].facts.fingerprint);
  }

  /// Rows are the actual classes, and columns the predicted ones.
  [[nodiscard]] xt::xtensor<std::size_t, 2> confusion_matrix() const;
  [[nodiscard]] std::vector<RankedRow> ranked_rows(std::size_t class_index,
                                                   Weighing weighing) const;
  [[nodiscard]] std::vector<RankedValue> ranked_values(std::size_t target, Weighing weighing) const;
  /// Actual less predicted, at each of `shares`.
  [[nodiscard]] std::vector<double> residual_quantiles(std::size_t output,
                                                       std::span<const double> shares) const;

 private:
  struct Kept {
    RowFacts facts;
    float loss, exposure;
  };

  [[nodiscard]] bool knows_naive_loss() const {
    return reference_.naive != nullptr && reference_.naive->follows_loss;
  }

  [[nodiscard]] std::size_t naive_width() const {
    return naive_.empty() ? 0 : naive_.size() / kept_.size();
  }
  [[nodiscard]] std::vector<double> naive_of_kind(const ScoredRow& row, Weighing weighing,
                                                  std::size_t kind) const;

  void halve();

  const Targets* targets_;
  Thresholds thresholds_;
  Reference reference_;
  std::size_t width_ = targets_->width();
  std::size_t observed_width_ = observed_width(*targets_);
  std::size_t most_kept_;
  Totals totals_{.mistakes = Totals::Mistakes()};
  Totals weighted_;
  std::vector<double> predictions_, observed_, naive_;
  std::vector<Kept> kept_;
  int halvings_ = 0;
};

}  // namespace vnet
