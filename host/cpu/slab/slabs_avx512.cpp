#ifdef __x86_64__

#include <immintrin.h>

#include "host/cpu/slab/slabs_for.hpp"

namespace gridmate::cpu {
namespace {

struct Avx512Slabs {
  using Set = Bitboard __attribute__((vector_size(64)));
  static constexpr std::size_t kBoardsPerMove = 1;

  GM_INLINE static bool any(Set set) {
    return _mm512_test_epi64_mask(__m512i(set), __m512i(set)) != 0;
  }
};

}  // namespace

const SlabCounters kAvx512Slabs = kSlabsFor<Avx512Slabs>;

}  // namespace gridmate::cpu

#endif
