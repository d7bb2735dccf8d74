#pragma once

#include <cstdint>
#include <string>

#include "vnet/model/safetensors.hpp"
#include "vnet/spec/json.hpp"
#include "vnet/train/loop.hpp"

namespace vnet {

/// What a run must share with a checkpoint to continue from it.
struct RunIdentity {
  std::uint64_t seed = 0;
  std::string config;  ///< Digests.
  std::string rows;
};

struct Checkpoint {
  RunIdentity identity;
  Snapshot snapshot;
};

[[nodiscard]] std::string encode_checkpoint(const RunIdentity& identity, Snapshot snapshot);
[[nodiscard]] Checkpoint decode_checkpoint(TensorFile file);

/// As `--json` and `--log` show it.
[[nodiscard]] Json write_epoch(const Epoch& epoch);

}  // namespace vnet
