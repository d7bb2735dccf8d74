#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/dataset/dataset.hpp"
#include "vnet/features/preprocessing.hpp"

// Each row's targets, read as a model's `Targets` say.
namespace vnet {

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

[[nodiscard]] std::vector<std::size_t> count_classes(const Rows& samples, std::size_t classes);

}  // namespace vnet
