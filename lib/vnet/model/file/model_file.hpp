#pragma once

#include <string>

#include "vnet/model/file/safetensors.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

[[nodiscard]] std::string encode_model(const ModelData& model);
/// Errors name `origin`.
[[nodiscard]] ModelData decode_model(const TensorFile& file, const std::string& origin = "");

/// All but the weights. Its tables are added to the tensors.
[[nodiscard]] Json write_description(const ModelData& model, Tensors& tensors);
/// Throws nlohmann's exceptions, or an Error, if the JSON is not one that was written here.
[[nodiscard]] ModelData read_description(const Json& description, const TensorSource& tensors);

}  // namespace vnet
