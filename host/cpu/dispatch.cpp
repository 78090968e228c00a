#include "host/cpu/dispatch.hpp"

#include "host/system/limits.hpp"

namespace gridmate::cpu {

#ifdef __x86_64__

bool uses_avx2() {
  static const bool usable = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                             !system::wants_portable_code();
  return usable;
}

bool has_avx512() { return uses_avx2() && __builtin_cpu_supports("avx512bw"); }

// Processors without VBMI2 are those that slow their clock down for it.
bool uses_avx512() { return has_avx512() && __builtin_cpu_supports("avx512vbmi2"); }

const char* vector_target() { return has_avx512() ? "AVX-512" : uses_avx2() ? "AVX2" : "SSE2"; }

#else

bool uses_avx2() { return false; }
bool has_avx512() { return false; }
bool uses_avx512() { return false; }

#ifdef __ARM_NEON
const char* vector_target() { return "NEON"; }
#else
const char* vector_target() { return "the compiler's"; }
#endif

#endif

}  // namespace gridmate::cpu
