#include "vnet/engine/train/ridge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "vnet/core/error.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/math.hpp"
#include "vnet/engine/cluster/ranks.hpp"
#include "vnet/engine/nn/head.hpp"
#include "vnet/engine/nn/linear_model.hpp"
#include "vnet/engine/train/penalized_fit.hpp"

namespace vnet {
namespace {

using Values = std::vector<double>;

// The work grows with the cube of the rows or the terms, whichever are fewer.
constexpr std::size_t largest_order = 2'000;

// The terms' values. All but flags have a deviation of 1, so that one penalty suits them all.
struct Design {
  Array values;
  Values scales;
  Values weights;  // These have a mean of 1.

  Design(std::span<const LinearModel::Term> terms, const Feed::Chunk& chunk)
      : values(Array::from_shape({chunk.rows.size(), terms.size()})) {
    const Samples& data = *chunk.data;
    const auto count = static_cast<double>(chunk.rows.size());
    for (std::size_t i = 0; i < chunk.rows.size(); ++i) {
      weights.push_back(data.weights.size() > 0 ? data.weights(chunk.rows[i], 0) : 1);
      for (std::size_t j = 0; j < terms.size(); ++j)
        values(i, j) = terms[j].value_in(&data.inputs(chunk.rows[i], 0));
    }
    const double mean_weight = std::accumulate(weights.begin(), weights.end(), 0.0) / count;
    for (double& weight : weights) weight /= mean_weight > 0 ? mean_weight : 1;
    for (std::size_t j = 0; j < terms.size(); ++j) scales.push_back(standardize(j));
  }

  [[nodiscard]] Values outputs_of(std::span<const double> slopes, double intercept) const {
    Values outputs(weights.size());
    for (std::size_t i = 0; i < outputs.size(); ++i)
      outputs[i] = std::inner_product(slopes.begin(), slopes.end(),
                                      values.data() + i * slopes.size(), intercept);
    return outputs;
  }

 private:
  double standardize(std::size_t term) {
    double sum = 0, squares = 0;
    bool is_flag = true;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const double step = values(i, term) - values(0, term);
      sum += weights[i] * step;
      squares += weights[i] * step * step;
      is_flag = is_flag && (values(i, term) == 0 || values(i, term) == 1);
    }
    const auto count = static_cast<double>(weights.size());
    const double deviation = std::sqrt(std::max(squares - sum * sum / count, 0.0) / count);
    if (is_flag || deviation == 0) return 1;
    for (std::size_t i = 0; i < weights.size(); ++i)
      values(i, term) = static_cast<float>(values(i, term) / deviation);
    return deviation;
  }
};

// What is fitted for one output, as a change from the weights that the network began with.
struct Output {
  Values start, now;  // These are the output's values for each row.
  Values penalties;
  Values slopes = Values(penalties.size());
  double intercept = 0;
};

// MacKay's fixed point: a penalty is the noise's variance over that of the slopes.
void update_penalties(const PenalizedFit::Solution& fit, std::optional<double> known_noise,
                      double rows, bool is_ard, Values& penalties) {
  // Each slope also counts so much of the others' size, which keeps ARD from dropping weak ones.
  constexpr double pooling = 0.1;
  constexpr double tiny = 1e-30;
  const double freedom = std::accumulate(fit.freedoms.begin(), fit.freedoms.end(), tiny);
  const double variance =
      std::inner_product(fit.slopes.begin(), fit.slopes.end(), fit.slopes.begin(), tiny) / freedom;
  const double found = fit.squared_error / std::max(rows - 1 - freedom, 1e-3);
  // Rows that can be fitted without error would take all penalties to 0.
  const double noise =
      std::max(known_noise.value_or(found), (known_noise ? 1e-6 : 1e-9) * rows * variance);
  for (std::size_t i = 0; i < penalties.size(); ++i) {
    const double own =
        (fit.slopes[i] * fit.slopes[i] + pooling * variance) / (fit.freedoms[i] + pooling);
    penalties[i] = std::min(noise / (is_ard ? own : variance), 1e6 * rows);
  }
}

class RidgeFit {
 public:
  RidgeFit(const LinearModel& model, const Feed::Chunk& chunk, const TrainingOptions& options)
      : chunk_(chunk),
        design_(model.terms(), chunk),
        link_(link_of(options.loss)),
        is_ard_(options.optimizer.ard),
        start_(model.coefficients()) {
    for (Values slopes : start_) {
      const double intercept = slopes.back();
      slopes.pop_back();
      std::ranges::transform(slopes, design_.scales, slopes.begin(), std::multiplies{});
      const Values values = design_.outputs_of(slopes, intercept);
      outputs_.push_back({values, values, Values(slopes.size(), 1)});
    }
  }

  [[nodiscard]] LinearModel::Coefficients run() {
    // A regression's problem is quadratic, so one step of Newton's method solves it.
    const std::size_t steps = link_ == Link::none ? 1 : 10;
    const std::size_t first = link_ == Link::softmax && outputs_.size() == 2 ? 1 : 0;
    for (std::size_t step = 0; step < steps; ++step) {
      for (std::size_t i = first; i < outputs_.size(); ++i) newton_step(i, 10 / steps);
    }
    LinearModel::Coefficients all = start_;
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (std::size_t j = 0; j < design_.scales.size(); ++j)
        all[i][j] += outputs_[i].slopes[j] / design_.scales[j];
      all[i].back() += outputs_[i].intercept;
    }
    return all;
  }

 private:
  [[nodiscard]] double target(std::size_t row, std::size_t output) const {
    const Samples& data = *chunk_.data;
    // A lone output is about the second class, so its target is the index itself.
    if (!data.has_class_indices || outputs_.size() == 1)
      return data.targets(chunk_.rows[row], output);
    return data.targets(chunk_.rows[row], 0) == static_cast<float>(output) ? 1 : 0;
  }

  [[nodiscard]] double prediction(std::size_t row, std::size_t output) const {
    const double own = outputs_[output].now[row];
    if (link_ == Link::none) return own;
    if (link_ == Link::sigmoid) return 1 / (1 + math::exp(-own));
    double sum = 0;
    for (const Output& other : outputs_) sum += math::exp(other.now[row] - own);
    return 1 / sum;
  }

  // This is iteratively reweighted least squares, for one output while the others stay.
  void newton_step(std::size_t index, std::size_t solves) {
    constexpr double least_curvature = 1e-5;
    Output& output = outputs_[index];
    Values weights(output.now.size()), responses(output.now.size());
    double rows = 0;
    for (std::size_t row = 0; row < weights.size(); ++row) {
      const double mean = prediction(row, index);
      const double residual = target(row, index) - mean;
      if (std::isnan(residual)) continue;
      const double curvature =
          link_ == Link::none ? 1 : std::max(mean * (1 - mean), least_curvature);
      weights[row] = design_.weights[row] * curvature;
      responses[row] = output.now[row] - output.start[row] + residual / curvature;
      rows += weights[row] > 0 ? 1 : 0;
    }
    if (rows == 0) return;
    const PenalizedFit problem(design_.values, weights, responses);
    PenalizedFit::Solution fit;
    for (std::size_t i = 0; i < solves; ++i) {
      fit = problem.solve(output.penalties);
      update_penalties(fit, link_ == Link::none ? std::nullopt : std::optional(1.0), rows, is_ard_,
                       output.penalties);
    }
    move_towards(fit, output);
  }

  // Far from its optimum, a whole step of a logistic regression may overshoot.
  void move_towards(const PenalizedFit::Solution& fit, Output& output) const {
    constexpr double longest_step = 3;  // This bounds the root of the logits' mean squared change.
    Values changes = design_.outputs_of(fit.slopes, fit.intercept);
    for (std::size_t i = 0; i < changes.size(); ++i) changes[i] += output.start[i] - output.now[i];
    const double length =
        std::sqrt(std::inner_product(changes.begin(), changes.end(), changes.begin(), 0.0) /
                  static_cast<double>(changes.size()));
    const double share = link_ == Link::none || length <= longest_step ? 1 : longest_step / length;
    for (std::size_t i = 0; i < changes.size(); ++i) output.now[i] += share * changes[i];
    for (std::size_t i = 0; i < fit.slopes.size(); ++i)
      output.slopes[i] += share * (fit.slopes[i] - output.slopes[i]);
    output.intercept += share * (fit.intercept - output.intercept);
  }

  const Feed::Chunk& chunk_;
  Design design_;
  Link link_;
  bool is_ard_;
  LinearModel::Coefficients start_;
  std::vector<Output> outputs_;
};

}  // namespace

void check_ridge(const Sequential& network, const LossOptions& loss, bool is_monotone) {
  if (!LinearModel::of(network) ||
      head_of(network, loss).layers != network.last_affine().value_or(0) + 1)
    throw Error(
        Failure::usage, "the optimizer Ridge fits a linear model, which these layers are not",
        "list one DenseLayer and its link; an Embedding before it needs a number_width of 0, "
        "and a category_width of 0 or of that layer's n_neurons");
  if (!loss.is_cross_entropy() && loss.type != LossKind::mean_squared_error)
    throw Error(Failure::usage,
                "the optimizer Ridge is for MeanSquaredError and the cross-entropies",
                "choose another optimizer");
  if (is_monotone)
    throw Error(Failure::usage, "the optimizer Ridge cannot keep the directions of data.monotone",
                "choose another optimizer");
}

void fit_ridge(Sequential& network, const Feed& feed, const TrainingOptions& options) {
  check_ridge(network, options.loss);
  const LinearModel model = LinearModel::of(network).value();
  if (feed.chunk_sizes.size() > 1 || feed.ranks->size() > 1 || feed.example->pixels)
    throw Error(Failure::usage,
                "the optimizer Ridge needs a table that fits in the memory of one process",
                "choose another optimizer");
  const std::size_t rows = feed.chunk_sizes.front();
  const std::size_t terms = model.terms().size();
  const std::size_t order = std::min(rows, terms);
  if (order > largest_order)
    throw Error(
        Failure::usage,
        fmt::format("the optimizer Ridge takes at most {} rows or inputs, but there are {} and {}",
                    largest_order, rows, terms),
        "choose another optimizer");
  require_memory(
      static_cast<double>((terms * sizeof(float) + 4 * network.outputs() * sizeof(double)) * rows +
                          2 * order * terms * sizeof(double)),
      "the optimizer Ridge");
  const Feed::Chunk chunk = feed.load(0);
  model.assign(RidgeFit(model, chunk, options).run());
}

}  // namespace vnet
