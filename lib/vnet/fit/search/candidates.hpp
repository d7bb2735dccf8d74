#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "vnet/engine/compute/device.hpp"
#include "vnet/core/array.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/fit/prepare/plan.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/fit/search/ensemble.hpp"
#include "vnet/engine/train/loop.hpp"

namespace vnet {

/// Networks that were trained to choose among their settings. A member's `seed` stands for its
/// setting.
class Candidates {
 public:
  /// Adds the plan's members, once the ensemble has finished them. Each setting must be on the same
  /// folds.
  void add(Plan& plan, const Ensemble& ensemble, const Device& device);

  /// Makes the plan's members the best blend of so many picks for each fold. A fold's own rows have
  /// no say in its blend, so they still score it honestly.
  void choose(Plan& plan, std::size_t picks) const;

 private:
  struct Candidate {
    MemberSpec member;
    Snapshot state;
    Array outputs;  // for its fold's judging rows
  };
  using ByFold = std::map<std::size_t, Candidate>;

  /// How often each setting is picked.
  [[nodiscard]] std::map<std::uint64_t, double> blend_without(std::size_t fold, const Plan& plan,
                                                              std::size_t picks) const;

  std::map<std::uint64_t, ByFold> settings_;
  std::map<std::size_t, Chunk> judging_rows_;
};

}  // namespace vnet
