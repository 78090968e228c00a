#include "host/formats/module.hpp"

#include <dlfcn.h>

#include "core/error.hpp"

namespace gridmate::formats {

std::optional<std::filesystem::path> find_module(const std::string& name) {
  const auto path = std::filesystem::read_symlink("/proc/self/exe")
                        .replace_filename("libgridmate_" + name + ".so");
  return exists(path) ? std::optional(path) : std::nullopt;
}

void* load_module(const std::filesystem::path& path, const char* entry, const std::string& what) {
  void* module = dlopen(path.c_str(), RTLD_NOW);
  void* address = module != nullptr ? dlsym(module, entry) : nullptr;
  if (address == nullptr) throw Error("cannot load " + what + ": " + dlerror());
  return address;
}

}  // namespace gridmate::formats
