#include "vnet/core/module.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <string>

#include "vnet/core/error.hpp"

namespace vnet {

void* load_module_entry(std::string_view name, const char* function) {
  // Never closed, since objects that it made may outlive any owner.
  const std::string file = fmt::format("libvnet-{}.so", name);
  void* module = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = module != nullptr ? dlsym(module, function) : nullptr;
  if (entry != nullptr) return entry;
  throw Error(
      Failure::resources,
      fmt::format("the {} module is not available: {}", name,
                  dlerror()),  // NOLINT(concurrency-mt-unsafe): glibc keeps it per thread
      fmt::format("use a vnet that was built and installed with {}, and what that links", file));
}

}  // namespace vnet
