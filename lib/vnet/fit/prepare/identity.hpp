#pragma once

#include <string>

#include "vnet/model/file/checkpoint.hpp"
#include "vnet/fit/prepare/plan.hpp"

// Digests by which a checkpoint, or another rank, is known to be of the same run.
namespace vnet {

/// Hashes the plan's config and rows the first time, which a short run that never saves is spared.
const RunIdentity& identify(Plan& plan);
/// Of the rows that they have in memory.
[[nodiscard]] std::string digest_of(const Rows& rows);

}  // namespace vnet
