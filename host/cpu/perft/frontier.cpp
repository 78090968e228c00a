#include "host/cpu/perft/frontier.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include "core/move_list.hpp"
#include "core/perft/kinship.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/perft/tuning.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::cpu {
namespace {

using perft_tuning::kExpandBatch;
using perft_tuning::kNodeBlock;

/// Nodes that one thread has reserved and not yet filled.
struct Block {
  std::size_t next = 0;
  std::size_t end = 0;
};

struct Child {
  Board board;
  std::uint64_t hash;
  std::size_t parent;
};

/// One frontier being filled by all threads, without locks.
class Expansion {
 public:
  /// Threads stop taking parents at `capacity`, so it is passed by what they have in hand.
  Expansion(const Frontier& parents, std::size_t first, std::size_t capacity)
      : parents_(parents),
        capacity_(capacity),
        children_(capacity + overshoot()),
        index_(capacity + overshoot()),
        slots_(index_.slots()),
        next_parent_(first) {}

  static std::size_t overshoot() {
    return thread_count() * (kExpandBatch * kMaxMoves + kNodeBlock);
  }

  void work(const std::function<void(double)>& pulse) {
    std::vector<Child> batch;
    Block block;
    while (reserved_ < capacity_) {
      const std::size_t first = next_parent_.fetch_add(kExpandBatch);
      if (first >= parents_.size()) break;
      if (first % perft_tuning::kParentsPerPulse < kExpandBatch)
        pulse(static_cast<double>(first) / static_cast<double>(parents_.size()));
      dispatch([&] {
        generate(first, std::min(first + kExpandBatch, parents_.size()), batch);
        for (const Child& child : batch) prefetch_match(child);
        for (const Child& child : batch) insert(child, block);
      });
    }
    const std::scoped_lock lock(mutex_);
    gaps_.push_back(block);
  }

  std::size_t next_parent() const { return std::min(next_parent_.load(), parents_.size()); }

  /// Fills what threads left of their blocks with nodes from the end.
  Frontier finish() {
    std::size_t size = reserved_;
    std::ranges::sort(gaps_, std::greater(), &Block::end);
    for (const Block gap : gaps_) {
      const std::size_t moved = std::min(gap.end - gap.next, size - gap.end);
      std::copy_n(&children_.boards[size - moved], moved, &children_.boards[gap.next]);
      std::copy_n(&children_.paths[size - moved], moved, &children_.paths[gap.next]);
      size -= gap.end - gap.next;
    }
    children_.nodes = size;
    return std::move(children_);
  }

 private:
  std::atomic_ref<MergeIndex::Slot> slot(std::uint32_t place) const {
    return std::atomic_ref(slots_[place]);
  }

  void generate(std::size_t first, std::size_t last, std::vector<Child>& batch) const {
    batch.clear();
    for (std::size_t parent = first; parent < last; ++parent) {
      for (const Move move : MoveList(parents_.boards[parent])) {
        const Board board = play(parents_.boards[parent], move);
        batch.push_back({board, hash(board), parent});
        __builtin_prefetch(&slots_[index_.home(batch.back().hash)]);
      }
    }
  }

  void prefetch_match(const Child& child) const {
    const MergeIndex::Slot found = slot(index_.home(child.hash)).load(std::memory_order_relaxed);
    if (found == 0 || !index_.may_match(found, child.hash)) return;
    __builtin_prefetch(&children_.boards[index_.node_in(found)]);
    __builtin_prefetch(&children_.paths[index_.node_in(found)]);
  }

  void insert(const Child& child, Block& block) {
    const SharedCount& paths = parents_.paths[child.parent];
    for (std::uint32_t place = index_.home(child.hash);; place = index_.after(place)) {
      MergeIndex::Slot found = slot(place).load(std::memory_order_acquire);
      if (found == 0) {
        // The node is written before a slot names it. If another thread is quicker, it is reused.
        if (block.next == block.end) block = reserve();
        children_.boards[block.next] = child.board;
        children_.paths[block.next] = paths;
        if (slot(place).compare_exchange_strong(found, index_.slot_for(child.hash, block.next),
                                                std::memory_order_acq_rel)) {
          ++block.next;
          return;
        }
      }
      const std::uint32_t node = index_.node_in(found);
      if (index_.may_match(found, child.hash) && children_.boards[node] == child.board) {
        children_.paths[node].add(paths.value());
        return;
      }
    }
  }

  Block reserve() {
    const std::size_t first = reserved_.fetch_add(kNodeBlock);
    return {first, first + kNodeBlock};
  }

  const Frontier& parents_;
  std::size_t capacity_;
  Frontier children_;
  MergeIndex index_;
  PageArray<MergeIndex::Slot> slots_;
  std::mutex mutex_;
  std::vector<Block> gaps_;
  // On a cache line of their own, away from what every insertion reads.
  alignas(64) std::atomic<std::size_t> next_parent_;
  std::atomic<std::size_t> reserved_ = 0;
};

/// The children of the parents from `first` on, repeats included. Counting stops near `enough`.
std::size_t count_children(const Frontier& parents, std::size_t first, std::size_t enough) {
  std::atomic<std::size_t> total = 0;
  for_each_range(parents.size() - first, perft_tuning::kScanGrain,
                 [&](std::size_t begin, std::size_t end) {
                   if (total >= enough) return;
                   total += dispatch([&] {
                     std::size_t moves = 0;
                     for (std::size_t i = begin; i < end; ++i)
                       moves += count_moves(parents.boards[first + i]);
                     return moves;
                   });
                 });
  return total;
}

/// The low half of each of `order` is the index of the element that goes there.
template <class T>
void permute(PageArray<T>& elements, std::span<const std::uint64_t> order) {
  PageArray<T> permuted(order.size());
  for_each_range(order.size(), perft_tuning::kScanGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      permuted[i] = elements[static_cast<std::uint32_t>(order[i])];
  });
  elements = std::move(permuted);
}

}  // namespace

void Expander::sort_by_kinship(Frontier& frontier) {
  const PageArray<std::uint64_t> keys(frontier.size());
  const std::span order(keys.data(), frontier.size());
  for_each_range(order.size(), perft_tuning::kScanGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      order[i] = std::uint64_t{kinship(frontier.boards[i])} << 32 | i;
  });
  sort_on_all_threads(order);
  permute(frontier.boards, order);
  permute(frontier.paths, order);
}

Frontier Expander::expand(const Frontier& parents, std::size_t& next_parent,
                          std::size_t capacity) const {
  const std::size_t needed =
      count_children(parents, next_parent, capacity) + Expansion::overshoot();
  Expansion expansion(parents, next_parent,
                      std::min({capacity, needed, MergeIndex::kMaxNodes - Expansion::overshoot()}));
  on_each_thread([&] { expansion.work(pulse); });
  next_parent = expansion.next_parent();
  return expansion.finish();
}

}  // namespace gridmate::cpu
