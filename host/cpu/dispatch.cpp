#include "host/cpu/dispatch.hpp"

#include "host/system/limits.hpp"

namespace gridmate::cpu {

bool uses_avx2() {
#ifdef __x86_64__
  static const bool usable = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                             !system::wants_portable_code();
  return usable;
#else
  return false;
#endif
}

bool has_avx512() {
#ifdef __x86_64__
  static const bool usable = uses_avx2() && __builtin_cpu_supports("avx512bw");
  return usable;
#else
  return false;
#endif
}

bool uses_avx512() {
#ifdef __x86_64__
  // Processors without VBMI2 are those that slow their clock down for it.
  static const bool usable = has_avx512() && __builtin_cpu_supports("avx512vbmi2");
  return usable;
#else
  return false;
#endif
}

const char* vector_target() {
#if defined(__x86_64__)
  if (has_avx512()) return "AVX-512";
  return uses_avx2() ? "AVX2" : "SSE2";
#elif defined(__ARM_NEON)
  return "NEON";
#else
  return "the compiler's";
#endif
}

}  // namespace gridmate::cpu
