#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/data/dataset.hpp"
#include "vnet/data/preprocessing.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// The distinct values of a column of whole numbers, if there are at most `most`.
[[nodiscard]] std::optional<std::size_t> count_whole_values(const Column& column, std::size_t most);

/// Finds the classes, over the whole table. Scaling is left to `fit_target_scaling`.
[[nodiscard]] Targets describe_targets(const Table& table, TargetForm form, const DataSpec& data,
                                       Notes& notes);

/// The class that a label from the config key `key` names.
[[nodiscard]] std::size_t find_class(const Targets& targets, const std::string& label,
                                     const std::string& key);

[[nodiscard]] Truth read_truth(const Table& table, const Targets& targets, bool case_sensitive);

[[nodiscard]] bool has_targets(const Truth& truth, std::size_t row);

struct MissingTargets {
  std::size_t of_rows, count;
  std::string first;  ///< Its place in the file.
};

/// Refuses a source in which all are missing, and warns about any.
void report_missing_targets(const std::string& source, const MissingTargets& missing, Notes& notes);

/// The rows that have all their targets. The others are counted in a warning.
[[nodiscard]] RowList rows_with_targets(const Table& table, const Truth& truth, Notes& notes);

/// Of a form that picks one class.
[[nodiscard]] std::size_t class_of(const Truth& truth, std::size_t row);

[[nodiscard]] std::vector<std::size_t> count_classes(const Truth& truth, const RowList& rows,
                                                     std::size_t classes);

[[nodiscard]] std::vector<std::size_t> count_classes(const Samples& samples, std::size_t classes);

void fit_target_scaling(Targets& targets, const Truth& truth, const RowList& rows);

/// What the loss compares the network's outputs with.
[[nodiscard]] Array encode_targets(const Truth& truth, const Targets& targets);

}  // namespace vnet
