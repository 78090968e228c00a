#pragma once

// A round of expansion first lists its children as seeds, a thread to a parent. All later kernels
// give a thread to each seed, so lanes stay full and nodes are written in order.

#include "core/movegen.hpp"
#include "core/perft/merge_index.hpp"
#include "cuda/perft/frontier.cuh"

namespace gridmate::cuda {
namespace {

/// A child that has not been written out.
struct alignas(8) Seed {
  std::uint32_t parent;
  Move move;
};

struct Seeds {
  FrontierView parents;
  Seed* seeds;
  std::uint32_t size;

  __device__ Board board(Seed seed) const {
    const AlignedBoard parent = parents.boards[seed.parent];
    return play(parent, seed.move);
  }

  __device__ void write(Seed seed, const Board& child, FrontierView children, unsigned node) const {
    children.boards[node] = {child};
    children.paths[node] = parents.paths[seed.parent];
    children.roots[node] = parents.roots[seed.parent];
  }
};

/// The parents of a round, and the children that they have.
struct RoundSize {
  std::uint32_t parents;
  std::uint32_t children;
};

__global__ void number_roots(FrontierView roots) {
  const unsigned node = thread_index();
  if (node >= roots.size) return;
  roots.paths[node] = SharedCount(1);
  roots.roots[node] = node;
}

__global__ void count_children(const AlignedBoard* parents, unsigned size, std::uint32_t* counts) {
  const unsigned parent = thread_index();
  if (parent >= size) return;
  const AlignedBoard board = parents[parent];
  counts[parent] = count_moves(board);
}

/// Finds the last parent whose children, which end at `ends[parent]`, still fit.
__global__ void fit_round(const std::uint32_t* ends, unsigned size, unsigned room,
                          RoundSize* round) {
  const unsigned parent = thread_index();
  if (parent < size && ends[parent] <= room && (parent + 1 == size || ends[parent + 1] > room)) {
    *round = {parent + 1, ends[parent]};
  }
}

__global__ void list_seeds(Seeds seeds, unsigned first_parent, unsigned parents,
                           const std::uint32_t* ends) {
  const unsigned offset = thread_index();
  if (offset >= parents) return;
  const unsigned parent = first_parent + offset;
  const AlignedBoard board = seeds.parents.boards[parent];
  Seed* next = seeds.seeds + (offset == 0 ? 0 : ends[offset - 1]);
  for_each_move(board, [&](Move move) { *next++ = {parent, move}; });
}

__global__ void append_all(Seeds seeds, FrontierView children) {
  const unsigned index = thread_index();
  if (index >= seeds.size) return;
  const Seed seed = seeds.seeds[index];
  seeds.write(seed, seeds.board(seed), children, children.size + index);
}

// Merging takes three kernels, so that no thread reads a node while another writes it.

struct Merge {
  MergeIndex index;
  MergeIndex::Slot* slots;
  std::uint32_t* places;  ///< for each seed, the slot of its position
  std::uint32_t* ranks;   ///< 1 for the first seed of a new position; then their running sum

  __device__ bool is_new(unsigned seed) const {
    return ranks[seed] != (seed ? ranks[seed - 1] : 0);
  }
};

__device__ __forceinline__ std::uint64_t node_hash(const Board& board, std::uint32_t root) {
  return hash(board) + root * 0x9e3779b97f4a7c15;
}

/// Each seed finds its position's slot, or claims a free one. Until it is written out, seed `i`
/// stands in a slot as node `children.size + i`.
__global__ void claim_slots(Seeds seeds, FrontierView children, Merge merge) {
  const unsigned index = thread_index();
  if (index >= seeds.size) return;
  const Seed seed = seeds.seeds[index];
  const Board board = seeds.board(seed);
  const std::uint32_t root = seeds.parents.roots[seed.parent];
  const std::uint64_t key = node_hash(board, root);

  const auto is_same = [&](unsigned node) {
    if (node < children.size) {
      const AlignedBoard other = children.boards[node];
      return other == board && children.roots[node] == root;
    }
    const Seed other = seeds.seeds[node - children.size];
    return seeds.board(other) == board && seeds.parents.roots[other.parent] == root;
  };

  const MergeIndex::Slot claim = merge.index.slot_for(key, children.size + index);
  std::uint32_t place = merge.index.home(key);
  MergeIndex::Slot found = 0;
  for (;; place = merge.index.after(place)) {
    // Lanes wait for each other after the cheap probes, and compare boards together.
    while ((found = atomicCAS(&merge.slots[place], 0, claim)) &&
           !merge.index.may_match(found, key)) {
      place = merge.index.after(place);
    }
    if (found == 0 || is_same(merge.index.node_in(found))) break;
  }
  merge.places[index] = place;
  merge.ranks[index] = found == 0;
}

__global__ void append_new(Seeds seeds, FrontierView children, Merge merge) {
  const unsigned index = thread_index();
  if (index >= seeds.size || !merge.is_new(index)) return;
  const Seed seed = seeds.seeds[index];
  const unsigned node = children.size + merge.ranks[index] - 1;
  seeds.write(seed, seeds.board(seed), children, node);
  MergeIndex::Slot& slot = merge.slots[merge.places[index]];
  slot = merge.index.slot_for(slot, node);  // a slot's spare bits are those of the hash
}

__global__ void add_repeated(Seeds seeds, FrontierView children, Merge merge) {
  const unsigned index = thread_index();
  if (index >= seeds.size || merge.is_new(index)) return;
  const unsigned node = merge.index.node_in(merge.slots[merge.places[index]]);
  children.paths[node].add(seeds.parents.paths[seeds.seeds[index].parent].value());
}

}  // namespace
}  // namespace gridmate::cuda
