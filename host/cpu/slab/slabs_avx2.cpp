#ifdef __x86_64__

#include <immintrin.h>

#include "host/cpu/slab/slabs_for.hpp"

namespace gridmate::cpu {
namespace {

struct Avx2Slabs {
  using Set = Bitboard __attribute__((vector_size(32)));
  static constexpr std::size_t kBoardsPerMove = 2;

  GM_INLINE static bool any(Set set) { return !_mm256_testz_si256(__m256i(set), __m256i(set)); }
};

}  // namespace

const SlabCounters kAvx2Slabs = kSlabsFor<Avx2Slabs>;

}  // namespace gridmate::cpu

#endif
