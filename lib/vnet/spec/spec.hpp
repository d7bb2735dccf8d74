#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vnet/core/names.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/spec/layer_spec.hpp"
#include "vnet/spec/requirement.hpp"
#include "vnet/spec/search.hpp"
#include "vnet/spec/training_options.hpp"

namespace vnet {

inline constexpr auto loss_names = [] {
  constexpr std::array names{
#define VNET_LOSS(kind, name, ...) std::string_view(name),
#include "vnet/spec/losses.inc"
#undef VNET_LOSS
  };
  return Names<LossKind, names.size()>{names};
}();
inline constexpr Names<OptimizerKind, 5> optimizer_names{{"SGD", "Adam", "AdamW", "Muon", "Ridge"}};
inline constexpr Names<ScheduleKind, 5> schedule_names{
    {"constant", "cosine", "step", "exponential", "plateau"}};

inline constexpr Names<Precision, 3> precision_names{{"float32", "tf32", "bfloat16"}};

enum class Metric : std::uint8_t {
  accuracy,
  precision,
  recall,
  f1,
  auc,
  average_precision,
  log_loss,
  rmse,
  mae,
  r2,
  skill,
  twin_share,
  pinball,
  poisson_deviance,
  tweedie_deviance,
  brier,
  lift,
  mape,
  wape,
  cost,
  gini,
  ks,
  bias,
  kappa,
  reconstruction_error,
};
inline constexpr Names<Metric, 25> metric_names{{"accuracy",
                                                 "precision",
                                                 "recall",
                                                 "f1",
                                                 "auc",
                                                 "average_precision",
                                                 "log_loss",
                                                 "rmse",
                                                 "mae",
                                                 "r2",
                                                 "skill",
                                                 "twin_share",
                                                 "pinball",
                                                 "poisson_deviance",
                                                 "tweedie_deviance",
                                                 "brier",
                                                 "lift",
                                                 "mape",
                                                 "wape",
                                                 "cost",
                                                 "gini",
                                                 "ks",
                                                 "bias",
                                                 "kappa",
                                                 "reconstruction_error"}};

/// How the decision threshold of two classes is chosen.
struct ThresholdSpec {
  enum class Goal : std::uint8_t { fixed, f1, precision, recall, cost, top };

  Goal goal = Goal::fixed;
  double value = 0.5;         ///< The threshold itself, or the precision, recall or share to reach.
  double false_positive = 1;  ///< The costs.
  double false_negative = 1;
};

struct ClassWeights {
  bool balanced = false;
  std::vector<std::pair<std::string, double>> by_label;

  explicit operator bool() const { return balanced || !by_label.empty(); }
};

/// One entry of a config's `members`.
struct MemberSpec {
  double weight = 1;
  std::optional<std::size_t> fold{};    ///< That judges it, and that it does not train on.
  std::optional<std::uint64_t> seed{};  ///< Tells its random numbers from other members'.
  std::vector<LayerSpec> layers{};      ///< Empty for the config's own.
  std::string training = "{}";  ///< Its keys of `loss`, `optimizer` and `train`, as checked JSON.
};

enum class RecipeChoice : std::uint8_t { first, second, fast };

/// A checked config. What depends on the data is absent until a run has resolved it.
struct Spec {
  std::optional<std::uint64_t> seed;
  DataSpec data;
  std::vector<LayerSpec> layers;
  std::vector<std::size_t> hidden_layers;  ///< Widths for the recipe, which makes `layers` of them.
  bool loss_is_chosen = false;  ///< Else `training.loss.type` still has to follow from the task.
  TrainingOptions training;
  ClassWeights class_weight;
  bool calibrate = false;
  std::size_t ensemble = 1;
  /// An ensemble has at least so many folds. With two folds, each member would see half of the
  /// rows.
  std::size_t folds = 5;
  std::vector<MemberSpec> members;  ///< Repeated or cut to `ensemble`; see members.hpp.
  RecipeChoice recipe = RecipeChoice::second;
  std::vector<Metric> metrics;
  std::optional<ThresholdSpec> threshold;
  std::optional<std::filesystem::path> init_from;
  Search search;
  std::vector<Requirement> require;
  std::optional<std::filesystem::path> output;

  [[nodiscard]] bool fits_threshold() const {
    return threshold && threshold->goal != ThresholdSpec::Goal::fixed;
  }
};

}  // namespace vnet
