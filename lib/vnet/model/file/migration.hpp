#pragma once

#include "vnet/model/file/sealed.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

// All that vnet knows about the formats of earlier releases.

/// A description in any format as one in today's. Its `format` still says which it was.
[[nodiscard]] Json migrated(SealedKind kind, Json description);

/// A run's preprocessing as a checkpoint of this format hashed it.
[[nodiscard]] Json as_hashed_by(int format, Json preprocessing);

}  // namespace vnet
