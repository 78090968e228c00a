// The files are described in cgroups(7) and proc(5).

#include "host/system/limits.hpp"

#include <unistd.h>

#include <cstdint>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace gridmate::system {
namespace {

namespace fs = std::filesystem;

bool lists(const std::string& commas, const std::string& name) {
  return ("," + commas + ",").find("," + name + ",") != std::string::npos;
}

/// This process's group in the hierarchy of a controller. That of version 2 has no name.
fs::path own_group(const fs::path& root, const std::string& controller) {
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string number, names, group; std::getline(file, number, ':') &&
                                         std::getline(file, names, ':') &&
                                         std::getline(file, group);) {
    if (lists(names, controller)) return group;
  }
  return {};
}

/// The folders of that group and of its ancestors, as far up as they are mounted.
std::vector<fs::path> folders_of(const fs::path& root, const std::string& controller) {
  const fs::path group = own_group(root, controller);
  std::vector<fs::path> folders;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    std::istringstream words(line);
    const std::vector<std::string> fields(std::istream_iterator<std::string>(words), {});
    constexpr std::size_t kFewestFields = 10;
    if (fields.size() < kFewestFields) continue;
    const std::string& type = fields[fields.size() - 3];
    if (controller.empty() ? type != "cgroup2"
                           : type != "cgroup" || !lists(fields.back(), controller))
      continue;
    const fs::path below = group.lexically_relative(fields[3]);
    if (below.empty() || *below.begin() == "..") continue;
    folders.push_back(root / fs::path(fields[4]).relative_path());
    for (const fs::path& name : below) folders.push_back(folders.back() / name);
  }
  return folders;
}

void lower_memory(Limits& limits, const fs::path& file) {
  std::size_t bytes = 0;
  if (std::ifstream(file) >> bytes) limits.memory = std::min(limits.memory, bytes);
}

/// No quota is written as "max" or -1.
void lower_cores(Limits& limits, std::istream& quota_from, std::istream& period_from) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (quota_from >> quota && period_from >> period && quota > 0 && period > 0) {
    limits.cores = static_cast<int>(std::min<std::int64_t>(limits.cores, (quota - 1) / period + 1));
  }
}

}  // namespace

Limits read_limits(const fs::path& root) {
  Limits limits;
  for (const fs::path& folder : folders_of(root, "")) {
    lower_memory(limits, folder / "memory.max");
    std::ifstream both(folder / "cpu.max");
    lower_cores(limits, both, both);
  }
  for (const fs::path& folder : folders_of(root, "memory"))
    lower_memory(limits, folder / "memory.limit_in_bytes");
  for (const fs::path& folder : folders_of(root, "cpu")) {
    std::ifstream quota(folder / "cpu.cfs_quota_us");
    std::ifstream period(folder / "cpu.cfs_period_us");
    lower_cores(limits, quota, period);
  }
  return limits;
}

const Limits& limits() {
  static const Limits found = [] {
    Limits own = read_limits("/");
    own.memory = std::min(
        own.memory, static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE)));
    return own;
  }();
  return found;
}

}  // namespace gridmate::system
