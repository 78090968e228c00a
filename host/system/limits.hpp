#pragma once

// What a container or a batch system lets this process use.

#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <algorithm>
#include <cstddef>
#include <cstdlib>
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

/// The threads that oneTBB may use where this is called.
inline std::size_t thread_count() {
  return std::min(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism),
                  static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()));
}

/// Whether the environment forbids instructions that not every processor of this family has.
inline bool wants_portable_code() {
  static const bool wanted = std::getenv("GRIDMATE_PORTABLE") != nullptr;
  return wanted;
}

}  // namespace gridmate::system
