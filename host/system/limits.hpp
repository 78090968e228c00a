#pragma once

// What a container or a batch system lets this process use.

#include <cstddef>
#include <filesystem>
#include <limits>

namespace gridmate::system {

struct Limits {
  std::size_t memory = std::numeric_limits<std::size_t>::max();  ///< in bytes
  int cores = std::numeric_limits<int>::max();                   ///< a CPU quota, rounded up
};

/// The tightest limits of this process's control groups and their ancestors, in version 1 or 2.
/// `root` is where /proc and the mounts are found.
Limits read_limits(const std::filesystem::path& root);

/// Those of this machine, read once. The memory is no more than it has.
const Limits& limits();

}  // namespace gridmate::system
