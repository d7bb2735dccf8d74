#pragma once

#include "vnet/model/model_data.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

// The model's histograms and its naive prediction.

[[nodiscard]] Json write_profile(const ModelData& model);
/// The model must have its preprocessing. Throws nlohmann's exceptions, or an Error, if the JSON is
/// not one that was written here.
void read_profile(const Json& json, ModelData& model);

}  // namespace vnet
