#pragma once

#include "vnet/commands/requests.hpp"
#include "vnet/model/model_data.hpp"

namespace vnet::commands {

/// Refuses a model in `file` that the request's config, whose spec is `stated`, would not give. A
/// run that fails its gates leaves the earlier model in place, whose scores say nothing of the
/// config.
void require_model_of_config(const BaseRequest& request, const Spec& stated, const ModelData& model,
                             const Path& file);

}  // namespace vnet::commands
