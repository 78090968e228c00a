#include "cuda/perft/sort.cuh"

#include <cub/device/device_radix_sort.cuh>

#include "core/perft/kinship.hpp"
#include "cuda/perft/tuning.cuh"

namespace gridmate::cuda {
namespace {

using perft_tuning::kExpandBlock;

__global__ void list_keys(FrontierView frontier, std::uint64_t* keys, std::uint32_t* nodes) {
  const unsigned node = thread_index();
  if (node >= frontier.size) return;
  const AlignedBoard board = frontier.boards[node];
  keys[node] = std::uint64_t{frontier.roots[node]} << 32 | kinship(board);
  nodes[node] = node;
}

__global__ void gather(FrontierView from, const std::uint32_t* order, FrontierView to) {
  const unsigned node = thread_index();
  if (node >= to.size) return;
  to.boards[node] = from.boards[order[node]];
  to.paths[node] = from.paths[order[node]];
  to.roots[node] = from.roots[order[node]];
}

DeviceBuffer<std::uint32_t> order_of(const Frontier& frontier, const Stream& stream) {
  const std::size_t size = frontier.size();
  const DeviceBuffer<std::uint64_t> keys(2 * size, stream);
  const DeviceBuffer<std::uint32_t> nodes(size, stream);
  DeviceBuffer<std::uint32_t> order(size, stream);
  launch(list_keys, size, kExpandBlock, stream, frontier.view(), keys.data(), nodes.data());
  with_scratch(stream, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.data(), keys.data() + size,
                                           nodes.data(), order.data(), static_cast<int>(size), 0,
                                           64, stream);
  });
  return order;
}

}  // namespace

Frontier sorted_by_kinship(const Frontier& frontier, const Stream& stream) {
  const DeviceBuffer<std::uint32_t> order = order_of(frontier, stream);
  Frontier sorted(frontier.size(), stream);
  sorted.grow(frontier.size());
  launch(gather, sorted.size(), kExpandBlock, stream, frontier.view(), order.data(), sorted.view());
  return sorted;
}

}  // namespace gridmate::cuda
