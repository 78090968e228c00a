#include "host/formats/module.hpp"

#include <dlfcn.h>

#include "core/error.hpp"

namespace gridmate::formats {

std::optional<std::filesystem::path> find_module(const std::string& name) {
  const auto command_folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const auto& folder : {command_folder, command_folder.parent_path() / "lib/gridmate"}) {
    const auto path = folder / ("libgridmate_" + name + ".so");
    if (exists(path)) return path;
  }
  return std::nullopt;
}

void* load_module(const std::filesystem::path& path, const char* entry, const std::string& what) {
  void* module = dlopen(path.c_str(), RTLD_NOW);
  void* address = module != nullptr ? dlsym(module, entry) : nullptr;
  if (address == nullptr) throw Error("cannot load " + what + ": " + dlerror());
  return address;
}

}  // namespace gridmate::formats
