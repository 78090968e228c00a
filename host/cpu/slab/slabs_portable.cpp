// It has a file of its own for its compiler options: see CMakeLists.txt.

#include "host/cpu/slab/slabs_for.hpp"

namespace gridmate::cpu {
namespace {

/// SSE2 or NEON.
struct PortableSlabs {
  using Set = Bitboard __attribute__((vector_size(16)));
  static constexpr std::size_t kBoardsPerMove = 2;

  GM_INLINE static bool any(Set set) { return (set[0] | set[1]) != 0; }
};

}  // namespace

const SlabCounters kPortableSlabs = kSlabsFor<PortableSlabs>;

}  // namespace gridmate::cpu
