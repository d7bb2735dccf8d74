#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vnet/engine/train/loop.hpp"
#include "vnet/model/file/safetensors.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

/// What a run must share with a checkpoint to continue from it.
struct RunIdentity {
  std::uint64_t seed = 0;
  std::string config;  ///< Digests.
  std::string rows;
  int format = current_format;  ///< Which says how the rows were hashed.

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
  std::string request;      ///< A digest of what the config gave itself.
  std::string keys;         ///< As JSON.
  bool has_trials = false;  ///< Whether its members are only candidates.
};

/// How a run read and split its rows, so that a release which would do either differently can still
/// resume it. Its digests depend on no release.
struct RecordedRun {
  ModelData model;      ///< Without weights.
  std::string request;  ///< A digest of the config as it was given.
  std::string source;   ///< And of the rows as they were read.
  bool cross_fits = false;
};

struct Checkpoint {
  RunIdentity identity;
  std::vector<Snapshot> members;
  std::optional<ResolvedRecipe> recipe{};
  std::optional<RecordedRun> run{};  ///< Absent in those of earlier releases.

  /// Each member's best so far, named as in a model.
  [[nodiscard]] Tensors weights() const;
  /// The recorded run's, with those weights.
  [[nodiscard]] ModelData model() const;
};

[[nodiscard]] std::string encode_checkpoint(Checkpoint checkpoint);
/// Errors name `origin`.
[[nodiscard]] Checkpoint decode_checkpoint(const TensorFile& file, const std::string& origin = "");

/// As `--json` and `--log` show it.
[[nodiscard]] Json write_epoch(const Epoch& epoch);

}  // namespace vnet
