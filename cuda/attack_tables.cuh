#pragma once

#include "core/board/attacks.hpp"
#include "cuda/runtime.cuh"

namespace gridmate::detail {

// Each unit of compilation has its own copy on each device, and loads it before its first kernel.
static __device__ AttackTables tables_of_this_file;

__device__ __forceinline__ const AttackTables& device_attack_tables() {
  return tables_of_this_file;
}

}  // namespace gridmate::detail

namespace gridmate::cuda {

/// A thread for each square and each set of the men that could block a slider there.
template <int IndexBits>
__device__ __forceinline__ void fill_slider_attacks(SliderTable<IndexBits>& slider) {
  const unsigned from = thread_index() >> IndexBits;
  unsigned choice = thread_index() % (1 << IndexBits);
  if (from >= 64 || choice >> popcount(slider.magics[from].blockers)) return;
  Bitboard occupied = 0;
  for (Bitboard left = slider.magics[from].blockers; choice; left &= left - 1, choice >>= 1)
    occupied |= choice & 1 ? left & -left : 0;
  detail::tables_of_this_file.fill_attacks(slider, from, occupied);
}

static __global__ void fill_attack_tables() {
  fill_slider_attacks(detail::tables_of_this_file.bishop);
  fill_slider_attacks(detail::tables_of_this_file.rook);
}

/// Fills this unit's attack tables on the current device. The sliders' attacks are 96% of them, and
/// are quicker to work out there than to send.
static inline void upload_attack_tables(const Stream& stream) {
  const AttackTables& tables = detail::host_attack_tables;
  const auto send = [&](const void* begin, const void* end) {
    const auto offset = [&](const void* part) {
      return static_cast<const char*>(part) - reinterpret_cast<const char*>(&tables);
    };
    check(cudaMemcpyToSymbolAsync(detail::tables_of_this_file, begin, offset(end) - offset(begin),
                                  offset(begin), cudaMemcpyHostToDevice, stream),
          "loading its kernels and tables");
  };
  send(&tables, &tables.bishop.attacks);
  send(&tables.rook, &tables.rook.attacks);
  launch(fill_attack_tables, tables.rook.attacks.size(), 256, stream);
  stream.wait();  // other streams may use them too
}

}  // namespace gridmate::cuda
