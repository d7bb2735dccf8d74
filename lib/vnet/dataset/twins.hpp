#pragma once

#include <span>

#include "vnet/dataset/row_facts.hpp"
#include "vnet/dataset/split.hpp"
#include "vnet/dataset/split_rule.hpp"
#include "vnet/table/table.hpp"

namespace vnet {

/// Whether rows with equal features are copies of each other, or separate events that look alike
/// because the columns take few values.
[[nodiscard]] Twins judge_twins(const Splitting& splitting, const RowList& rows,
                                std::span<const RowFacts> facts);

}  // namespace vnet
