#pragma once

#include "vnet/data/schema/rules.hpp"

// Whole numbers that are codes, whose size means nothing.
namespace vnet {

/// Whether it has recurring numbers so long that a double would merge them with their neighbours.
[[nodiscard]] bool holds_long_codes(const Column& column, const RuleInput& input);

/// Whether its whole numbers recur, and their order says nothing about the target.
[[nodiscard]] bool behaves_as_codes(const Column& column, const RuleInput& input);

}  // namespace vnet
