#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

// The `loss`, `optimizer` and `train` sections of a config. docs/config.md explains each key.
namespace vnet {

enum class LossKind : std::uint8_t {
#define VNET_LOSS(kind, ...) kind,
#include "vnet/spec/losses.inc"
#undef VNET_LOSS
};

struct LossOptions {
  LossKind type = LossKind::categorical_cross_entropy;
  double label_smoothing = 0;  ///< Cross-entropies.
  double delta = 1;            ///< Huber.
  double power = 1.5;          ///< Tweedie, from 1 to 2.
  /// Quantile: the first `quantile_count`, rising, which the outputs take in turn. An array, so
  /// that the options can be copied to a GPU.
  std::array<double, 32> quantiles{};
  std::size_t quantile_count = 0;

  /// The logarithm of a mean is taken as at most this far from 0, so that no deviance overflows.
  static constexpr float log_mean_bound = 30;

  /// Whether the network's outputs are the logarithms of the means that it predicts.
  [[nodiscard]] constexpr bool has_log_link() const {
    return type == LossKind::poisson || type == LossKind::tweedie;
  }
  [[nodiscard]] constexpr double variance_power() const {
    return type == LossKind::poisson ? 1 : power;
  }
  [[nodiscard]] constexpr float quantile_of(std::size_t output) const {
    return static_cast<float>(quantiles[output % quantile_count]);
  }

  [[nodiscard]] bool is_cross_entropy() const {
    return type == LossKind::categorical_cross_entropy || type == LossKind::binary_cross_entropy;
  }
};

enum class ScheduleKind : std::uint8_t { constant, cosine, step, exponential, plateau };

struct ScheduleOptions {
  ScheduleKind type = ScheduleKind::constant;
  double warmup = 0;               ///< Epochs over which the rate rises from zero.
  double min_rate = 0;             ///< Where cosine ends, and the floor of the others.
  std::optional<double> factor{};  ///< Of each cut: 0.1, or 0.95 for exponential.
  std::size_t every = 10;          ///< Epochs between the cuts of step.
  std::size_t patience = 10;       ///< Epochs without a gain that plateau lets pass.

  [[nodiscard]] double cut() const {
    return factor.value_or(type == ScheduleKind::exponential ? 0.95 : 0.1);
  }
};

enum class OptimizerKind : std::uint8_t { sgd, adam, adamw, muon, ridge };

struct OptimizerOptions {
  OptimizerKind type = OptimizerKind::sgd;
  std::optional<double> learning_rate{};  ///< 0.01 for SGD, 0.02 for Muon, else 0.001.
  std::optional<double> momentum{};       ///< 0.95 for Muon, else 0.
  bool nesterov = false;
  double beta_1 = 0.9;
  double beta_2 = 0.999;
  double epsilon = 1e-7;
  double lr_decay = 0;
  std::optional<double> weight_decay{};  ///< 0.01 for AdamW, 0.1 for Muon, else 0.
  std::optional<double> clip_norm{};
  ScheduleOptions schedule{};

  // Muon's.
  std::size_t steps = 5;
  double adam_learning_rate = 0.001;  ///< Of the tensors that are no hidden layer's weights.

  /// Ridge then gives each input a penalty of its own, by automatic relevance determination.
  bool ard = false;

  [[nodiscard]] double base_rate() const {
    if (type == OptimizerKind::ridge) return 0;
    if (type == OptimizerKind::muon) return learning_rate.value_or(0.02);
    return learning_rate.value_or(type == OptimizerKind::sgd ? 0.01 : 0.001);
  }
  [[nodiscard]] double kept_velocity() const {
    return momentum.value_or(type == OptimizerKind::muon ? 0.95 : 0);
  }
  [[nodiscard]] double decay() const {
    if (type == OptimizerKind::muon) return weight_decay.value_or(0.1);
    return weight_decay.value_or(type == OptimizerKind::adamw ? 0.01 : 0);
  }
};

struct EarlyStopping {
  std::string metric = "val_loss";
  std::size_t patience = 10;
  double min_delta = 0;
  double tolerance = 0;  ///< A later epoch is preferred while it is worse by at most this share.
};

/// How training samples are varied, anew for every sample in every epoch.
struct Augmentation {
  std::size_t shift = 0;  ///< An image moves by up to so many pixels along each axis.
  bool flip = false;      ///< Half of the images are mirrored from left to right.
  double swap = 0;        ///< The chance that a table's cell is replaced by another row's.

  [[nodiscard]] bool moves_images() const { return shift > 0 || flip; }
  explicit operator bool() const { return moves_images() || swap > 0; }
};

/// Of the operands of matrix products on a GPU. Weights, sums and everything else stay floats.
enum class Precision : std::uint8_t { float32, tf32, bfloat16 };

/// A `batch_size` that takes all rows at once.
inline constexpr std::size_t full_batch = std::numeric_limits<std::size_t>::max();

struct TrainingOptions {
  LossOptions loss{};
  OptimizerOptions optimizer{};
  std::size_t epochs = 10;
  std::size_t batch_size = 32;
  bool shuffle = true;
  std::optional<EarlyStopping> early_stopping{};
  std::uint64_t seed = 0;
  double average = 0;  ///< Keeps a running average of the weights over about this many epochs.
  Precision dtype = Precision::float32;
  Augmentation augment{};
};

}  // namespace vnet
