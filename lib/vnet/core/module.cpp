#include "vnet/core/module.hpp"

#include <fmt/format.h>

#include <stdexcept>
#include <string>

#include "vnet/core/error.hpp"
#include "vnet/core/system/process.hpp"

namespace vnet {

void* load_module_entry(std::string_view name, const char* function) {
  const std::string file = fmt::format("libvnet-{}", name);
  try {
    return os::module_function(file, function);
  } catch (const std::runtime_error& error) {
    throw Error(
        Failure::resources, fmt::format("the {} module is not available: {}", name, error.what()),
        fmt::format("use a vnet that was built and installed with {}, and what that links", file));
  }
}

}  // namespace vnet
