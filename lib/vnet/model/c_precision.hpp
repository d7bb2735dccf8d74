#pragma once

#include <cstdint>

#include "vnet/core/names.hpp"

namespace vnet {

/// Of a C header. All but the first compute in floats alone.
enum class CPrecision : std::uint8_t { float64, float32, int8 };
inline constexpr Names<CPrecision, 3> c_precision_names{{"double", "float", "int8"}};

}  // namespace vnet
