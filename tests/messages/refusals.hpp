#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "support/tables.hpp"

namespace vnet::test {

/// A table and `--set` assignments that no run can be planned for.
struct RefusedPlan {
  std::string file;
  Words assignments;
  Words mentions;
};

inline void check_plans_refused(Failure failure, const std::vector<RefusedPlan>& cases) {
  for (const RefusedPlan& entry : cases) {
    check_refused(failure, entry.mentions,
                  [&] { std::ignore = plan_for(entry.file, entry.assignments); });
  }
}

/// The assignment that makes the network one affine layer, which is quick to plan and to train.
[[nodiscard]] inline std::string one_layer(std::size_t outputs) {
  return R"(layers=[{"type": "Linear", "out_features": )" + std::to_string(outputs) + "}]";
}

}  // namespace vnet::test
