#pragma once

#include <cstdint>

#include "core/portability.hpp"

namespace gridmate {

/// A caller's mistake that only a device can see. It waits there until the host next looks.
struct Fault {
  enum Kind : std::uint32_t { kNone, kNoSuchMove, kNoSuchBoard, kIllegalIndex, kIllegalName };

  Kind kind = kNone;
  std::uint32_t place = 0;  ///< in the caller's array
  std::int64_t value = 0;
  std::int64_t highest = 0;  ///< that the value may be
};

/// Any number of threads may use it at once.
struct FaultSlot {
  Fault first;
  std::uint32_t is_taken = 0;
  std::uint32_t refused_call = 0;  ///< the number of the latest call that must change nothing

  GM_INLINE void report(const Fault& fault) {
    if (exchange(is_taken, 1) == 0) first = fault;
  }

  GM_INLINE void refuse(std::uint32_t call) { exchange(refused_call, call); }

 private:
  GM_INLINE static std::uint32_t exchange(std::uint32_t& word, std::uint32_t value) {
#ifdef __CUDA_ARCH__
    return atomicExch(&word, value);
#else
    return __atomic_exchange_n(&word, value, __ATOMIC_RELAXED);
#endif
  }
};

}  // namespace gridmate
