#pragma once

// What the proofs on a device and the searches on the host both do with a row's verdicts.

#include "cuda/stream/row.cuh"

namespace gridmate::cuda::stream {

__device__ inline bool wants_verdicts(const View& view, std::uint32_t number) {
  if (number >= view.row_count) return false;
  const std::uint32_t stretch = Row(view, number).stretch();
  return number == view.last_row(stretch) ? view.keeps(stretch) : view.kept[number];
}

__device__ inline void settle(const View& view, std::uint32_t row, winnability::Verdicts verdicts) {
  view.verdicts[row] = verdicts;
  if (verdicts.dead()) winnability::mark_dead(view.labels[row]);
}

__device__ inline bool ends_dead(const View& view, std::uint32_t stretch) {
  return view.keeps(stretch) && view.verdicts[view.last_row(stretch)].dead();
}

}  // namespace gridmate::cuda::stream
