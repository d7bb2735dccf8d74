#pragma once

#include <string>

#include "vnet/model/file/safetensors.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

[[nodiscard]] std::string encode_model(const ModelData& model);
/// Whether a model's record of its training rows is read. Predicting does not need it.
enum class Record : std::uint8_t { read, skipped };

/// Errors name `origin`.
[[nodiscard]] ModelData decode_model(const TensorFile& file, const std::string& origin = "",
                                     Record record = Record::read);

/// All but the weights. Its tables are added to the tensors, and its filters to the appendix.
[[nodiscard]] Json write_description(const ModelData& model, Tensors& tensors,
                                     std::string& appendix);
/// Throws nlohmann's exceptions, or an Error, if the JSON is not one that was written here.
[[nodiscard]] ModelData read_description(const Json& description, const TensorFile& file,
                                         Record record = Record::read);

}  // namespace vnet
