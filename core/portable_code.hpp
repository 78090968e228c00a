#pragma once

#include <cstdlib>

namespace gridmate {

/// Whether the environment forbids instructions that not every processor of this family has.
inline bool wants_portable_code() {
  static const bool wanted = std::getenv("GRIDMATE_PORTABLE") != nullptr;
  return wanted;
}

}  // namespace gridmate
