#pragma once

// A child set is the children of some whole groups of a frontier. They are listed as seeds, a
// thread to a parent, and later kernels give a thread to each seed. Equal ones are found in a table
// that is small enough for the second cache.

#include <bit>
#include <optional>

#include "core/perft/merge_index.hpp"
#include "core/perft/slice_filter.hpp"
#include "cuda/perft/frontier.cuh"

namespace gridmate::cuda {

/// A child that has not been written out.
class Seed {
 public:
  Seed() = default;
  __device__ Seed(unsigned parent, Move move) : bits_(std::uint64_t{move.bits()} << 32 | parent) {}

  __device__ unsigned parent() const { return static_cast<unsigned>(bits_); }
  __device__ Move move() const {
    return std::bit_cast<Move>(static_cast<std::uint16_t>(bits_ >> 32));
  }

 private:
  std::uint64_t bits_;  ///< two members would be stored one at a time
};

/// With nothing but its parents and their number, each of them stands as its own only child.
struct ChildSetView {
  FrontierView parents;
  std::uint32_t first_parent;  ///< a place in their order
  std::uint32_t parent_count;
  std::uint32_t size;
  Seed* seeds;
  const std::uint32_t* ends;  ///< of each parent's seeds, counted from `base`
  std::uint32_t base;

  // Null unless it is merged.
  std::uint32_t* twins;     ///< for each seed, the one that stands for its position
  std::uint32_t* distinct;  ///< the seeds that stand for themselves
  std::uint32_t* distinct_size;

  __device__ unsigned end_of(unsigned parent) const {
    return ends ? ends[parent] - base : parent + 1;
  }
  __device__ unsigned begin_of(unsigned parent) const {
    return parent == 0 ? 0 : end_of(parent - 1);
  }
  __device__ unsigned twin_of(unsigned seed) const { return twins ? twins[seed] : seed; }
  __device__ unsigned positions() const { return twins ? *distinct_size : size; }
  __device__ unsigned seed_of(unsigned position) const {
    return twins ? distinct[position] : position;
  }

  __device__ Board board(Seed seed) const {
    const AlignedBoard parent = parents.boards[seed.parent()];
    return play(parent, seed.move());
  }

  /// Good for counting moves, and not for comparing.
  __device__ Board loose_board(unsigned index) const {
    if (!seeds) return AlignedBoard{parents.boards[index]};
    const Seed seed = seeds[index];
    const AlignedBoard parent = parents.boards[seed.parent()];
    return play_loosely(parent, seed.move());
  }
};

struct ChildSet {
  /// The arrays of the view and the table, and a parent's share of the survey.
  static constexpr std::size_t kBytesPerSeed =
      sizeof(Seed) + 2 * sizeof(std::uint32_t) + MergeIndex::kBytesPerNode + 2;

  ChildSetView view;
  DeviceBuffer<Seed> seeds;
  DeviceBuffer<std::uint32_t> numbers;
};

/// Writes out its positions. It is here so that no other file needs a copy of the attack tables.
void write_boards(const ChildSetView& child_set, AlignedBoard* boards, const Stream& stream);

enum class Merging { kNone, kWithinTrees, kAcrossTrees };

/// Makes one child set after another. The host waits only to learn their sizes.
class ChildSets {
 public:
  /// Prepares the current device, once.
  static void load(const Stream& stream);

  /// No child set has more than `most_seeds`, which is kMaxMoves at least.
  ChildSets(const Frontier& parents, std::size_t first, const SliceFilter& slice_filter,
            Merging merging, std::size_t most_seeds, const Stream& stream);

  std::size_t next_parent() const { return next_; }
  bool at_end() const { return next_ == parents_.size; }

  /// Known only if the parents are few.
  std::optional<std::size_t> seeds_left() const;

  /// It takes a parent at least, if `room` is kMaxMoves or more, and lasts until the next call.
  ChildSet next(std::size_t room = SIZE_MAX);

 private:
  void survey();
  void merge(ChildSet& child_set) const;

  FrontierView parents_;
  SliceFilter slice_filter_;
  Merging merging_;
  std::size_t most_seeds_;
  const Stream& stream_;
  std::size_t next_;

  // The parents whose children have been counted.
  std::size_t surveyed_begin_ = 0;
  std::size_t surveyed_end_ = 0;
  DeviceBuffer<std::uint32_t> ends_;
  DeviceBuffer<std::uint32_t> kinships_;
  std::uint32_t seeds_taken_ = 0;
};

}  // namespace gridmate::cuda
