#pragma once

#include <cmath>
#include <cstdint>

#include "vnet/engine/compute/cuda/kernels/shapes.hpp"
#include "vnet/engine/compute/operations.hpp"
#include "vnet/engine/compute/scalar_formulas.hpp"

// Softmax and the losses, with a warp for each sample.
namespace vnet::cuda::kernel {

/// Turns a sample's logits into the logarithms of their probabilities.
struct LogSoftmax {
  float largest, log_total;

  VNET_ON_DEVICE static LogSoftmax of(const Matrix& logits, std::size_t sample) {
    const auto logit = [&](std::size_t i) { return at(logits, i, sample); };
    const float top = Warp::reduce(logits.rows, -HUGE_VALF, logit,
                                   [](float a, float b) { return std::fmax(a, b); });
    return {top, std::log(Warp::sum(logits.rows,
                                    [&](std::size_t i) { return std::exp(logit(i) - top); }))};
  }

  VNET_ON_DEVICE float operator()(float logit) const { return logit - largest - log_total; }
};

struct Softmax : PerWarp {
  op::Softmax op;

  VNET_ON_DEVICE void operator()(std::size_t sample) const {
    const LogSoftmax log_p = LogSoftmax::of(op.input, sample);
    Warp::for_each(op.input.rows, [&](std::size_t i) {
      at(op.output, i, sample) = std::exp(log_p(at(op.input, i, sample)));
    });
  }
};

struct SoftmaxGradient : PerWarp {
  op::SoftmaxGradient op;

  VNET_ON_DEVICE void operator()(std::size_t s) const {
    const float expected = Warp::sum(
        op.output.rows, [&](std::size_t i) { return at(op.output, i, s) * at(op.gradient, i, s); });
    Warp::for_each(op.output.rows, [&](std::size_t i) {
      at(op.gradient, i, s) = at(op.output, i, s) * (at(op.gradient, i, s) - expected);
    });
  }
};

struct Loss : PerWarp {
  /// The losses that one position in the batch has had. It starts as zero bytes.
  struct Tally {
    double sum;
    std::uint64_t first_diverged_step;  ///< It counts only once the sum is not finite.
  };

  op::Loss op;
  const Step* step;
  Tally* tallies;

  VNET_ON_DEVICE void operator()(std::size_t sample) const {
    const bool categorical = op.loss.type == LossKind::categorical_cross_entropy;
    const auto outputs = static_cast<float>(op.outputs.rows);
    const auto smoothing = static_cast<float>(op.loss.label_smoothing);
    const LogSoftmax log_p = categorical ? LogSoftmax::of(op.outputs, sample) : LogSoftmax{};
    const float weight = (op.weights ? at(op.weights, sample) : 1) / (categorical ? 1 : outputs);

    const float loss = Warp::sum(op.outputs.rows, [&](std::size_t i) {
      const float y = at(op.outputs, i, sample);
      const float given = op.indexed
                              ? static_cast<float>(at(op.targets, sample) == static_cast<float>(i))
                              : at(op.targets, i, sample);
      const float target = given * (1 - smoothing) + smoothing / (categorical ? outputs : 2);
      const scalar::LossTerm term = std::isnan(target)
                                        ? scalar::LossTerm{0, 0}
                                        : scalar::with_loss(op.loss, [&](auto term_of) {
                                            return term_of(i, categorical ? log_p(y) : y, target);
                                          });
      if (op.gradient)
        at(op.gradient, i, sample) = term.slope * weight / static_cast<float>(step->batch());
      return term.loss;
    });
    Warp::once([&] {
      at(op.sample_losses, sample) = loss * weight;
      Tally& tally = tallies[sample];
      if (std::isfinite(tally.sum)) tally = {tally.sum + loss * weight, step->index};
    });
  }
};

}  // namespace vnet::cuda::kernel
