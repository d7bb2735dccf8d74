#pragma once

#include <string_view>

namespace vnet {

/// Loads the module `libvnet-<name>.so` from the run path and returns one of its functions. Heavy
/// libraries live in modules so that a run which does not use them does not pay for loading them.
[[nodiscard]] void* load_module_entry(std::string_view name, const char* function);

}  // namespace vnet
