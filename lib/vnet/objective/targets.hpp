#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/dataset/dataset.hpp"
#include "vnet/features/preprocessing.hpp"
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

void fit_target_scaling(Targets& targets, const Truth& truth, const RowList& rows);

/// What the loss compares the network's outputs with.
[[nodiscard]] Array encode_targets(const Truth& truth, const Targets& targets);

}  // namespace vnet
