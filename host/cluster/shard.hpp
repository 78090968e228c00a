#pragma once

#include <cstdint>

namespace gridmate {

/// One of several runs that share a job without talking to each other, as in `--shard 3/16`.
struct Shard {
  std::uint32_t index = 0;  ///< from 0; users count from 1
  std::uint32_t count = 1;

  bool is_whole() const { return count == 1; }

  /// Things are dealt in turn, so that a run of large ones is shared too.
  bool owns(std::uint64_t number) const { return number % count == index; }
};

}  // namespace gridmate
