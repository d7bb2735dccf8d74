#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "vnet/engine/train/loop.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// One network that has been trained.
struct Fitted {
  MemberSpec settings;  ///< Empty unless its spec lists members.
  LoopState state;
  Tensors weights;
  /// For the rows of its fold, before the link. Absent if it has no fold, or if they would not fit
  /// in memory.
  std::optional<Array> outputs;
};

using SharedFitted = std::shared_ptr<const Fitted>;

/// The networks of one spec.
struct Blend {
  Spec spec;
  /// In the order of its members. Those that are null or absent have yet to be trained.
  std::vector<SharedFitted> members{};
};

}  // namespace vnet
