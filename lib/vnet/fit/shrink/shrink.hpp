#pragma once

#include <functional>

#include "vnet/engine/compute/device.hpp"
#include "vnet/fit/shrink/shrink_rows.hpp"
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

/// Knowledge distillation: trains one small network, the student, on what the teacher predicts for
/// these rows and for synthetic ones near them. It sees no target. The student's weights are
/// rounded as the export's will be.
[[nodiscard]] ModelData shrink(const ModelData& teacher, const ValueRows& rows,
                               const ShrinkJob& job);

}  // namespace vnet
