#pragma once

#include <cstddef>

namespace gridmate::test {

/// How many of a property test's random cases to draw. A sanitizer makes each some twenty times
/// dearer, and needs only to see the code run, since the ordinary build checks the answers of all.
constexpr std::size_t draws(std::size_t all) {
#ifdef GRIDMATE_SANITIZED
  return all / 4;
#else
  return all;
#endif
}

}  // namespace gridmate::test
