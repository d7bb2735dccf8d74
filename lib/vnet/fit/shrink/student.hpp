#pragma once

#include <vector>

#include "vnet/model/model_data.hpp"
#include "vnet/use/export/c_precision.hpp"

namespace vnet {

/// What a shrunk model's C export may take.
struct SizeLimit {
  std::size_t bytes;
  CPrecision precision = CPrecision::int8;
};

/// Models of one network with its first weights, which predict what the teacher does. They differ
/// in shape, and each is as wide as fits. Refuses a limit that none meets.
[[nodiscard]] std::vector<ModelData> students_for(const ModelData& teacher, const SizeLimit& limit);

[[nodiscard]] std::size_t exported_bytes(const ModelData& model, CPrecision precision);

}  // namespace vnet
