#include "host/cpu/dispatch.hpp"

#include "core/portable_code.hpp"

namespace gridmate::cpu {

bool uses_avx2() {
#ifdef __x86_64__
  static const bool usable = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                             !wants_portable_code();
  return usable;
#else
  return false;
#endif
}

}  // namespace gridmate::cpu
