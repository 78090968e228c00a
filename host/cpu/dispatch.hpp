#pragma once

// Hot loops are compiled twice, and the copy for this processor is chosen at run time.

namespace gridmate::cpu {

/// Whether the AVX2 and BMI2 copies run. Setting GRIDMATE_PORTABLE in the environment forbids them.
bool uses_avx2();

/// Likewise for AVX-512, which pays for slabs even where it slows the clock.
bool has_avx512();

/// Whether it does not slow the clock, and so pays for the replay of games too.
bool uses_avx512();

/// The widest vectors in use, as in "AVX2" or "NEON".
const char* vector_target();

#ifdef __x86_64__
template <class Work>
__attribute__((target("avx2,bmi,bmi2,popcnt,lzcnt"), flatten, noinline)) auto run_avx2(Work& work) {
  return work();
}
#endif

template <class Work>
#ifndef __x86_64__  // few of those lack AVX2, so there this is not worth its time to compile
__attribute__((flatten))
#endif
__attribute__((noinline)) auto
run_portable(Work& work) {
  return work();
}

/// Calls `work`, with all that it calls inlined and built for the best instructions at hand.
template <class Work>
auto dispatch(Work&& work) {
#ifdef __x86_64__
  if (uses_avx2()) return run_avx2(work);
#endif
  return run_portable(work);
}

}  // namespace gridmate::cpu
