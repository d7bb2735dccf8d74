#pragma once

#include <functional>

#include "vnet/engine/compute/device.hpp"
#include "vnet/fit/shrink/made_up_rows.hpp"
#include "vnet/fit/shrink/student.hpp"

namespace vnet {

struct ShrinkJob {
  SizeLimit limit;
  Device device{};
  /// Gets the share of the work that is done. It may throw to stop it.
  std::function<void(double)> progress = [](double) {};
};

/// Refuses a model that cannot be shrunk.
void require_shrinkable(const ModelData& teacher);

/// One network that imitates the teacher on these rows and near them, with its weights rounded as
/// the export's will be. It sees no target.
[[nodiscard]] ModelData shrink(const ModelData& teacher, const ValueRows& rows,
                               const ShrinkJob& job);

}  // namespace vnet
