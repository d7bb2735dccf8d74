#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/data/table/categories.hpp"
#include "vnet/data/table/conventions.hpp"
#include "vnet/data/table/statistics.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/spec/training_options.hpp"

namespace vnet {

/// How a table states its targets.
enum class TargetForm : std::uint8_t {
  label,        ///< One column that names the class.
  one_hot,      ///< One column for each class.
  multi_label,  ///< Several columns of 0 and 1, each a question of its own.
  values,       ///< Regression.
};
inline constexpr Names<TargetForm, 4> target_form_names{
    {"label", "one_hot", "multi_label", "values"}};

struct Target {
  std::string name;
  std::size_t position = 0;
  ColumnKind kind = ColumnKind::number;
  Scaling scaling{};
  Notation notation{};
};

enum class LabelType : std::uint8_t { string, boolean, integer, real };
inline constexpr Names<LabelType, 4> label_type_names{{"string", "boolean", "integer", "real"}};

/// What a model predicts. Every job that depends on it switches over this, so that a new kind does
/// not compile until each has its case.
enum class Objective : std::uint8_t {
  two_classes,     ///< One of them is the positive.
  many_classes,    ///< Each row has one.
  labels,          ///< Each is a question of its own.
  values,          ///< Each target's typical value.
  means,           ///< Of counts or amounts, whose logarithms the network gives.
  quantiles,       ///< The central one, and then all of them.
  reconstruction,  ///< How far the network is from giving back its inputs.
};

/// What a model's config says that its mistakes are worth.
struct Stakes {
  LossKind loss = LossKind::mean_squared_error;
  double huber_delta = 1;  ///< It is in the units of the scaled target.
  bool balances_classes = false;
  std::vector<double> class_weights{};  ///< It is empty unless the config lists them.
  double false_positive = 1, false_negative = 1;
};

/// What a model saves about its targets. truth.hpp reads them, model/objective fits a network's
/// head to them, and model/metrics scores them.
struct Targets {
  TargetForm form = TargetForm::values;
  std::vector<Target> columns{};
  std::vector<std::string> classes{};  ///< The labels, or the names of the columns.
  std::size_t positive = 1;            ///< Of two classes, the one that metrics are about.
  // Of a regression.
  TargetTransform transform = TargetTransform::none;
  TargetRange range{};
  std::vector<double> quantiles{};  ///< Rising, if those are predicted.
  /// If the network gives the logarithm of the mean: the power of it with which the variance grows.
  std::optional<double> variance_power{};
  /// Whether a label that is no class gets the index after the last, and counts as wrong. Not
  /// saved.
  bool admits_unknown_labels = false;
  /// The type that the source gave the labels, where their spelling does not tell it.
  std::optional<LabelType> stated_label_type{};
  Stakes stakes{};  ///< They are not saved, since they follow from the spec.
  /// In training, whether neither the config, the labels nor the shares of two classes settle which
  /// is positive. It is not saved.
  bool is_positive_in_doubt = false;
  /// Whether the network is an autoencoder. Its one target is then the error with which it gives
  /// back a row, which no file has and whose true value is always 0.
  bool reconstructs = false;

  [[nodiscard]] LabelType label_type() const;
  [[nodiscard]] Objective objective() const {
    if (reconstructs) return Objective::reconstruction;
    if (picks_one_class()) return is_binary() ? Objective::two_classes : Objective::many_classes;
    if (form == TargetForm::multi_label) return Objective::labels;
    if (!quantiles.empty()) return Objective::quantiles;
    return variance_power ? Objective::means : Objective::values;
  }
  [[nodiscard]] Task task() const {
    if (reconstructs) return Task::reconstruction;
    return form == TargetForm::values ? Task::regression : Task::classification;
  }
  /// For people, such as `multi-label classification`.
  [[nodiscard]] std::string task_name() const;
  [[nodiscard]] bool has_labels() const { return form == TargetForm::label; }
  [[nodiscard]] bool picks_one_class() const {
    return form == TargetForm::label || form == TargetForm::one_hot;
  }
  [[nodiscard]] bool is_binary() const { return picks_one_class() && classes.size() == 2; }
  /// Of two classes, the one that metrics and the threshold are about.
  [[nodiscard]] std::optional<std::size_t> positive_class() const {
    return is_binary() ? std::optional(positive) : std::nullopt;
  }
  [[nodiscard]] bool has_threshold() const {
    return is_binary() || form == TargetForm::multi_label;
  }

  /// Of the columns.
  [[nodiscard]] std::vector<std::string> names() const;
  /// Of each value of a prediction.
  [[nodiscard]] std::vector<std::string> output_names() const;
  /// How many of a prediction's first values answer to a class or a target. Quantiles follow them.
  [[nodiscard]] std::size_t point_width() const {
    return form == TargetForm::values ? columns.size() : classes.size();
  }
  [[nodiscard]] std::size_t width() const { return point_width() + quantiles.size(); }
  /// The sets of rows that a split keeps in proportion: the classes if each row has one, and else
  /// just one set.
  [[nodiscard]] std::size_t strata() const { return picks_one_class() ? classes.size() : 1; }

  /// Between a regression's values and the scale that it is fitted on.
  [[nodiscard]] double transformed(double value) const;
  [[nodiscard]] double untransformed(double value) const;
};

/// Finds the classes, over the whole table.
[[nodiscard]] Targets describe_targets(const Table& table, TargetForm form, const DataSpec& data,
                                       Notes& notes);

/// The class that a label from the config key `key` names.
[[nodiscard]] std::size_t find_class(const Targets& targets, const std::string& label,
                                     const std::string& key);

[[nodiscard]] CategoryIndex index_of_classes(const Targets& targets, bool case_sensitive);

}  // namespace vnet
