#include "vnet/spec/schema.hpp"

#include "vnet/commands/commands.hpp"
#include "vnet/engine/nn/factory.hpp"

namespace vnet::commands {

Result run_schema(const BaseRequest& /*request*/, Caller& caller) {
  Json json = config_schema(layer_types());
  if (caller.wants_text) return {.text = readable_json(json) + '\n'};
  return {.json = std::move(json)};
}

}  // namespace vnet::commands
