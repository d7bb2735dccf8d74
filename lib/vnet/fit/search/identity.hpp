#pragma once

#include "vnet/fit/prepare/prepare.hpp"
#include "vnet/model/file/checkpoint.hpp"

namespace vnet {

// Digests by which a checkpoint, or another rank, is known to be of the same run.

/// For a spec of the prepared rows, as a checkpoint of this format hashes them.
[[nodiscard]] RunIdentity identify(const Prepared& prepared, const Spec& spec,
                                   int format = current_format);

/// Of the config as it was given, and of the weights that it starts from. `spec` is what it became.
[[nodiscard]] std::string digest_of_request(const Config& config, const Spec& spec);
/// Of the rows as they were read, whatever their encoding.
[[nodiscard]] std::string digest_of_source(const Prepared& prepared);
/// Of the rows that they have in memory.
[[nodiscard]] std::string digest_of(const Rows& rows);

}  // namespace vnet
