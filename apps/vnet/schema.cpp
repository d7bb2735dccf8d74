#include "vnet/spec/schema.hpp"

#include <nlohmann/json.hpp>

#include "vnet/engine/nn/factory.hpp"

#include "commands.hpp"

namespace vnet::app {

int run_schema(const Arguments& /*arguments*/, Console& console) {
  console.result(readable_json(config_schema(layer_types())) + '\n');
  return 0;
}

}  // namespace vnet::app
