#pragma once

#include <string_view>

namespace vnet {

/// Loads the module `libvnet-<name>` and returns one of its functions. Heavy
/// libraries live in modules so that a run which does not use them does not pay for loading them.
[[nodiscard]] void* load_module_entry(std::string_view name, const char* function);

template <class Function>
[[nodiscard]] Function* load_module_function(std::string_view name, const char* function) {
  return reinterpret_cast<Function*>(load_module_entry(name, function));
}

}  // namespace vnet
