#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/data/table/categories.hpp"
#include "vnet/data/table/conventions.hpp"
#include "vnet/data/table/statistics.hpp"
#include "vnet/data/table/table.hpp"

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

/// What a model saves about its targets. An Objective gives it meaning, and apart from those only
/// the writers of formats ask for the form.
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

  [[nodiscard]] bool picks_one_class() const {
    return form == TargetForm::label || form == TargetForm::one_hot;
  }
  [[nodiscard]] bool is_binary() const { return picks_one_class() && classes.size() == 2; }
  [[nodiscard]] std::vector<std::string> names() const;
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

[[nodiscard]] CategoryIndex index_of_classes(std::span<const std::string> classes,
                                             bool case_sensitive);

}  // namespace vnet
