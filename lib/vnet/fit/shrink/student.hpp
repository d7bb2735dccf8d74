#pragma once

#include <vector>

#include "vnet/model/c_precision.hpp"
#include "vnet/model/model_data.hpp"

namespace vnet {

/// The most that the parameters in a student's C export may take.
struct SizeLimit {
  std::size_t bytes;
  CPrecision precision = CPrecision::int8;
};

/// Untrained students of one network each, with the teacher's columns and targets. They differ in
/// shape, and each is as wide as fits. Refuses a limit that none meets.
[[nodiscard]] std::vector<ModelData> students_for(const ModelData& teacher, const SizeLimit& limit);

}  // namespace vnet
