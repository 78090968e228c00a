#include "host/system/module.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "core/error.hpp"

namespace gridmate::system {

std::vector<std::string> built_modules() {
  std::istringstream names(GRIDMATE_MODULES);
  return {std::istream_iterator<std::string>(names), {}};
}

std::optional<std::filesystem::path> find_module(const std::string& name) {
  // The command, or the library or Python module that this code is part of.
  Dl_info self{};
  link_map* loaded = nullptr;
  dladdr1(reinterpret_cast<void*>(&find_module), &self, reinterpret_cast<void**>(&loaded),
          RTLD_DL_LINKMAP);
  const bool is_library = loaded != nullptr && loaded->l_name[0] != '\0';
  const auto home =
      std::filesystem::weakly_canonical(is_library ? loaded->l_name : "/proc/self/exe")
          .parent_path();
  const std::string file = "libgridmate_" + name + ".so";
  // A build folder; bin/; lib/; lib/x86_64-linux-gnu/; lib/python3/site-packages/gridmate/.
  for (const char* way : {".", "../lib/gridmate", "gridmate", "../gridmate", "../../../gridmate"}) {
    const auto path = (home / way / file).lexically_normal();
    if (exists(path)) return path;
  }
  if (std::ranges::count(built_modules(), name) == 0) return std::nullopt;
  throw Error(file + " was built with this gridmate, but is neither in " + home.string() +
              " nor in ../lib/gridmate: copy it there, or use `make install`");
}

void* load_module(const std::filesystem::path& path, const char* entry, const std::string& what) {
  void* module = dlopen(path.c_str(), RTLD_NOW);
  void* address = module != nullptr ? dlsym(module, entry) : nullptr;
  if (address == nullptr) throw Error("cannot load " + what + ": " + dlerror());
  return address;
}

}  // namespace gridmate::system
