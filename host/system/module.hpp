#pragma once

// A module is a shared library that is loaded only by the runs that need it, so that other runs
// neither wait for what it links to nor depend on it.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gridmate::system {

std::vector<std::string> built_modules();

/// Where libgridmate_NAME.so is: beside this code, or in the installation's lib/gridmate. Gives
/// nothing if it was not built, and throws if it was and is missing.
std::optional<std::filesystem::path> find_module(const std::string& name);

/// The address of the function `entry`. The module stays loaded. `what` names it in an error.
void* load_module(const std::filesystem::path& path, const char* entry, const std::string& what);

}  // namespace gridmate::system
