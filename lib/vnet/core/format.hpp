#pragma once

#include <cstdint>

namespace vnet {

/// The version of models and checkpoints. A run that resumes a checkpoint keeps its format, and
/// with it the rules by which that release read, split and weighed rows.
enum class FileFormat : std::uint8_t { first = 1, current = 2 };

}  // namespace vnet
