#pragma once

#include <span>
#include <string_view>

// Signs that whole numbers are codes, whose size means nothing.
namespace vnet {

/// `zip`, `dept_code`, `ProductID`
[[nodiscard]] bool is_named_like_a_code(std::string_view name);

/// Whether distinct values end as amounts and prices do, in 0, 5 or 9, far more often than codes.
[[nodiscard]] bool are_round(std::span<const double> values);

}  // namespace vnet
