#include "vnet/core/module.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>
#include <string>

#include "vnet/core/error.hpp"

namespace vnet {

void* load_module_entry(std::string_view name, const char* function) {
  namespace fs = std::filesystem;
  const std::string file = fmt::format("libvnet-{}.so", name);
  // Beside the program or, for another program that links the library, where it was built.
  std::error_code ignored;
  fs::path path = fs::read_symlink("/proc/self/exe", ignored).replace_filename(file);
  if (!fs::exists(path, ignored)) path = fs::path(VNET_MODULE_FOLDER) / file;
  // Never closed, since objects that it made may outlive any owner.
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = module != nullptr ? dlsym(module, function) : nullptr;
  if (entry != nullptr) return entry;
  throw Error(Failure::resources,
              fmt::format("the {} module is not available: {}", name,
                          dlerror()),  // NOLINT(concurrency-mt-unsafe): glibc keeps it per thread
              fmt::format("keep {} beside the vnet program, or use --backend cpu", file));
}

}  // namespace vnet
