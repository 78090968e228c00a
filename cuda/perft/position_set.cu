#include "cuda/perft/position_set.cuh"

#include "cuda/perft/tuning.cuh"

namespace gridmate::cuda {
namespace {

struct SetView {
  MergeIndex table;
  MergeIndex::Slot* slots;
  AlignedBoard* boards;
  std::uint32_t capacity;
  std::uint32_t size_before;
  std::uint32_t* size;
};

/// The positions of a child set differ, so none is compared with a board that is still being
/// written.
__global__ void insert(ChildSetView child_set, const AlignedBoard* boards, Slice slice,
                       SetView set) {
  const unsigned position = thread_index();
  if (position >= child_set.positions()) return;
  const AlignedBoard board = boards[position];
  if (!slice.contains(fine_slice_key(board))) return;
  const std::uint64_t key = hash(board);
  std::uint32_t place = set.table.home(key);
  for (; const MergeIndex::Slot found = set.slots[place]; place = set.table.after(place)) {
    const unsigned node = set.table.node_in(found);
    if (node < set.size_before && set.table.may_match(found, key) &&
        AlignedBoard{set.boards[node]} == board) {
      return;
    }
  }
  const unsigned node = atomicAdd(set.size, 1);
  if (node >= set.capacity) return;
  set.boards[node] = board;
  while (atomicCAS(&set.slots[place], 0, set.table.slot_for(key, node)) != 0)
    place = set.table.after(place);
}

}  // namespace

PositionSet::PositionSet(std::size_t capacity, Slice slice, const Stream& stream)
    : stream_(stream),
      slice_(slice),
      table_(capacity),
      boards_(capacity, stream),
      slots_(table_.slots(), stream),
      size_on_device_(1, stream) {
  zero_async(slots_.data(), slots_.size(), stream);
  zero_async(size_on_device_.data(), 1, stream);
}

bool PositionSet::add(const ChildSetView& child_set) {
  const auto capacity = static_cast<std::uint32_t>(boards_.size());
  const DeviceBuffer<AlignedBoard> boards(child_set.size, stream_);
  write_boards(child_set, boards.data(), stream_);
  launch(insert, child_set.size, perft_tuning::kExpandBlock, stream_, child_set, boards.data(),
         slice_,
         SetView{table_, slots_.data(), boards_.data(), capacity, size_, size_on_device_.data()});
  const std::uint32_t size = read_back(size_on_device_.data(), stream_);
  require_sane(size >= size_ && size - size_ <= child_set.size);
  size_ = size;
  return size <= capacity;
}

}  // namespace gridmate::cuda
