#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vnet/data/targets/truth.hpp"
#include "vnet/spec/data_spec.hpp"

// Spellings that differ only in letter case are usually one value, as `Male` and `male` are. They
// are several, as the genotypes `BB`, `Bb` and `bb` are, if each is common and their rows differ.
// Both functions give a column's `Notation::cased`. If the config states whether case matters in
// that column, they follow it.
namespace vnet {

/// Judges a target's labels by the table's features.
[[nodiscard]] std::vector<std::string> cased_labels(const Column& target, const Table& table,
                                                    std::optional<bool> stated);

/// Judges a feature's categories by those targets that `truth` does not hide.
[[nodiscard]] std::vector<std::string> cased_categories(const Column& feature, const Table& table,
                                                        const Truth& truth,
                                                        std::optional<Task> task,
                                                        std::optional<bool> stated);

}  // namespace vnet
