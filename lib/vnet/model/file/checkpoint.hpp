#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vnet/core/format.hpp"
#include "vnet/model/file/safetensors.hpp"
#include "vnet/spec/json.hpp"
#include "vnet/engine/train/loop.hpp"

namespace vnet {

/// What a run must share with a checkpoint to continue from it.
struct RunIdentity {
  std::uint64_t seed = 0;
  std::string config;  ///< Digests.
  std::string rows;
  FileFormat format = FileFormat::current;

  /// Why a checkpoint with this identity does not fit the run `current`, if it does not.
  [[nodiscard]] std::optional<std::string> difference_from(const RunIdentity& current) const {
    if (seed != current.seed) return "it is from a run with another seed";
    if (config != current.config) return "it is from a run with another config";
    if (rows != current.rows) return "it is from a run on other data";
    return std::nullopt;
  }
};

/// What a default recipe chose for a run, which thus resumes whatever the recipe has become since.
struct ResolvedRecipe {
  std::string request;  ///< A digest of what the config gave itself.
  std::string keys;     ///< As JSON.
  bool is_on_trial = false;
};

struct Checkpoint {
  RunIdentity identity;
  std::vector<Snapshot> members;
  std::optional<ResolvedRecipe> recipe{};
};

[[nodiscard]] std::string encode_checkpoint(Checkpoint checkpoint);
[[nodiscard]] Checkpoint decode_checkpoint(const TensorFile& file);

/// As `--json` and `--log` show it.
[[nodiscard]] Json write_epoch(const Epoch& epoch);

}  // namespace vnet
