#ifdef __x86_64__

#include <immintrin.h>

#include "host/cpu/lanes/game_lanes.hpp"

namespace gridmate::cpu {
namespace {

struct Avx512 {
  using Set = Bitboard __attribute__((vector_size(64)));

  GM_INLINE static Set widened(const std::uint32_t* words) {
    return Set(_mm512_maskz_cvtepu32_epi64(
        0xff, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(words))));
  }

  GM_INLINE static Set mirror(Set set) {
    constexpr Bitboard kLow = 0x0001020304050607;
    constexpr Bitboard kHigh = 0x08090a0b0c0d0e0f;
    const Set reversed = {kLow, kHigh, kLow, kHigh, kLow, kHigh, kLow, kHigh};
    return Set(_mm512_shuffle_epi8(__m512i(set), __m512i(reversed)));
  }

  GM_INLINE static Set square_of(Set set) { return Set(_mm512_lzcnt_epi64(__m512i(set))) ^ 63; }

  GM_INLINE static unsigned lanes_with_any(Set set) {
    return _mm512_test_epi64_mask(__m512i(set), __m512i(set));
  }
};

}  // namespace

unsigned play_on_avx512(LaneRun& run) { return play_on<Avx512>(run); }

}  // namespace gridmate::cpu

#endif
