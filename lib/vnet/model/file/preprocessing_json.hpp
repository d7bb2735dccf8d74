#pragma once

#include <string_view>

#include "vnet/core/array.hpp"
#include "vnet/core/tensor_source.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

[[nodiscard]] Json write_preprocessing(const Preprocessing& preprocessing);

/// Throws nlohmann's exceptions, or an Error, if the JSON is not one that was written here.
[[nodiscard]] Preprocessing read_preprocessing(const Json& json, const TensorSource& tensors);

inline constexpr std::string_view lookup_prefix = "lookups.";
/// The tables of its text models and target encodings, which are too large for JSON.
[[nodiscard]] Tensors lookup_tensors(const Preprocessing& preprocessing);

}  // namespace vnet
