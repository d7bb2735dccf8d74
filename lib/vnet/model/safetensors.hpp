#pragma once

#include <map>
#include <string>
#include <string_view>

#include "vnet/core/array.hpp"
#include "vnet/core/files.hpp"

namespace vnet {

/// The content of a safetensors file.
struct TensorFile {
  Tensors tensors;
  std::map<std::string, std::string> metadata;
};

[[nodiscard]] std::string encode_safetensors(const Tensors& tensors,
                                             const std::map<std::string, std::string>& metadata);

/// Widens or narrows F16, BF16 and F64 to float, and passes over PyTorch's I64 step counters.
[[nodiscard]] TensorFile decode_safetensors(std::string_view bytes);

/// Looks at the first bytes before it reads a large file whole. Errors name the file.
[[nodiscard]] TensorFile read_safetensors(const Path& path);

}  // namespace vnet
