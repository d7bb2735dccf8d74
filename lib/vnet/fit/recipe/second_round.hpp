#pragma once

#include <vector>

#include "vnet/fit/blend.hpp"
#include "vnet/fit/prepare/prepare.hpp"

namespace vnet {

/// Proposes the recipe's larger candidates on the folds of those that were `tried`, if these show
/// that the table has more to teach. The result is empty once they have been tried too.
[[nodiscard]] std::vector<MemberSpec> second_round(const SharedPrepared& prepared,
                                                   const Blend& tried);

}  // namespace vnet
