#pragma once

#include <cstdint>

#include "vnet/core/files.hpp"

namespace vnet {

enum class FileKind : std::uint8_t {
  none,  ///< It is absent, empty or a stream, so nothing is lost with it.
  model,
  checkpoint,
  tensors,  ///< Of another program.
  trials,
  config,
  log,
  table,
  report,
  junit,
  exported,
  unknown,
};

/// By its first bytes.
[[nodiscard]] FileKind kind_of_file(const Path& file);

/// Renames a file to its name with `.old`, and returns that. It replaces only an earlier checkpoint
/// or list of trials, and else takes a number too.
Path set_aside(const Path& file);

}  // namespace vnet
