#pragma once

#include <cstdint>
#include <string>

#include "vnet/model/file/safetensors.hpp"
#include "vnet/spec/json.hpp"

// What models and checkpoints share: tensors, and a JSON description that starts with a format
// version and ends with a checksum of both.
namespace vnet {

inline constexpr int current_format = 4;

enum class SealedKind : std::uint8_t { model, checkpoint };

[[nodiscard]] bool is_sealed(const TensorFile& file, SealedKind kind);

[[nodiscard]] std::string seal(SealedKind kind, const Json& description,
                               const TensorSource& tensors, std::string_view appendix = {});

/// The description, in today's form, once its version and checksum have been checked.
[[nodiscard]] Json unseal(SealedKind kind, const TensorFile& file);

/// JSON has no NaN, so a description stores an undefined figure as null.
[[nodiscard]] double read_score(const Json& json);

}  // namespace vnet
