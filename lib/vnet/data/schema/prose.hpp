#pragma once

#include "vnet/data/schema/rules.hpp"

// Columns of many different texts.
namespace vnet {

/// Whether it has many different sentences. Names, addresses and titles are none.
[[nodiscard]] bool is_prose(const Column& column, const RuleInput& input);

/// Whether it is prose whose words clearly lower the out-of-fold error that the other features
/// leave.
[[nodiscard]] bool is_telling_prose(const Column& column, const RuleInput& input);

/// Whether it has phrases, such as names or titles, and no feature has anything better.
[[nodiscard]] bool is_last_resort(const Column& column, const RuleInput& input);

}  // namespace vnet
