#include "cuda/perft/sort.cuh"

#include <bit>
#include <cub/device/device_radix_sort.cuh>

#include "core/perft/merge_index.hpp"
#include "cuda/perft/tuning.cuh"

namespace gridmate::cuda {
namespace {

__global__ void list_keys(FrontierView frontier, std::uint64_t* keys, std::uint32_t* nodes) {
  const unsigned node = thread_index();
  if (node >= frontier.size) return;
  const AlignedBoard board = frontier.boards[node];
  keys[node] = std::uint64_t{frontier.roots[node]} << 32 | group_key(board);
  nodes[node] = node;
}

}  // namespace

void order_by_group_key(Frontier& frontier, const Stream& stream) {
  const std::size_t size = frontier.size();
  if (size < 2) return;
  const DeviceBuffer<std::uint64_t> both_keys(2 * size, stream);
  DeviceBuffer<std::uint32_t> both_nodes[] = {{size, stream}, {size, stream}};
  cub::DoubleBuffer keys(both_keys.data(), both_keys.data() + size);
  cub::DoubleBuffer nodes(both_nodes[0].data(), both_nodes[1].data());
  launch(list_keys, size, perft_tuning::kExpandBlock, stream, frontier.view(), keys.Current(),
         nodes.Current());
  const int key_bits = 32 + static_cast<int>(std::bit_width(frontier.trees() - 1));
  with_scratch(stream, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, nodes, static_cast<int>(size), 0,
                                           key_bits, stream);
  });
  frontier.set_order(std::move(both_nodes[nodes.selector]));
}

}  // namespace gridmate::cuda
