#pragma once

#include <atomic>

#include "core/perft/count.hpp"

namespace gridmate {

/// A Count that many threads add to at once. Read it only after they have all finished.
///
/// The halves are added one after the other, so no 128-bit atomic is needed. The high half sticks
/// at its maximum, which stands for kOverflow.
class alignas(16) SharedCount {
 public:
  SharedCount() = default;
  GM_INLINE SharedCount(Count count)  // NOLINT(*-explicit-*): it is the same number
      : low_(static_cast<Half>(count)), high_(static_cast<Half>(count >> 64)) {}

  GM_INLINE Count value() const { return high_ == kStuck ? kOverflow : Count{high_} << 64 | low_; }

  GM_INLINE void add(Count count) {
    const auto low = static_cast<Half>(count);
    const bool carry = fetch_add(low_, low) > ~low;
    const Count high = (count >> 64) + carry;
    if (high == 0) return;
    for (Half seen = 0;;) {
      const Half sum = high + seen < kStuck ? static_cast<Half>(high + seen) : kStuck;
      const Half found = compare_and_swap(high_, seen, sum);
      if (found == seen) return;
      seen = found;
    }
  }

 private:
  using Half = unsigned long long;
  static constexpr Half kStuck = ~Half{0};

  GM_INLINE static Half fetch_add(Half& half, Half addend) {
#ifdef __CUDA_ARCH__
    return atomicAdd(&half, addend);
#else
    return std::atomic_ref(half).fetch_add(addend, std::memory_order_relaxed);
#endif
  }

  GM_INLINE static Half compare_and_swap(Half& half, Half expected, Half desired) {
#ifdef __CUDA_ARCH__
    return atomicCAS(&half, expected, desired);
#else
    std::atomic_ref(half).compare_exchange_strong(expected, desired, std::memory_order_relaxed);
    return expected;
#endif
  }

  Half low_;
  Half high_;
};

}  // namespace gridmate
