#pragma once

#include <span>

#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

struct DuplicateRule {
  Duplicates duplicates;
  bool has_events;
};

/// Decides whether rows with equal features are copies of each other, or separate events that look
/// alike because the columns take few values.
[[nodiscard]] DuplicateRule judge_duplicates(const Splitting& splitting, const RowList& rows,
                                             std::span<const RowFacts> facts);

}  // namespace vnet
