#pragma once

#include "core/portability.hpp"

namespace gridmate {

/// A number of paths. Arithmetic on counts sticks at kOverflow and never wraps.
using Count = __uint128_t;

inline constexpr Count kOverflow = ~Count{0};

GM_INLINE constexpr Count saturating_add(Count a, Count b) { return a + b < a ? kOverflow : a + b; }

GM_INLINE constexpr Count saturating_multiply(Count count, unsigned long long factor) {
  const Count high = (count >> 64) * factor;
  const Count low = static_cast<unsigned long long>(count) * Count{factor};
  return high >> 64 ? kOverflow : saturating_add(high << 64, low);
}

GM_INLINE constexpr Count saturating_product(Count a, Count b) {
  if (b >> 64 == 0) return saturating_multiply(a, static_cast<unsigned long long>(b));
  return a >> 64 == 0 ? saturating_multiply(b, static_cast<unsigned long long>(a)) : kOverflow;
}

}  // namespace gridmate
