#pragma once

// A set plan counts the children of many parents, and cuts them into child sets. The host waits
// once for the cuts, and can then start all of those sets without waiting again.

#include <bit>
#include <vector>

#include "core/perft/merge_index.hpp"
#include "core/perft/options.hpp"
#include "core/perft/slice_filter.hpp"
#include "cuda/perft/frontier.cuh"

namespace gridmate::cuda {

/// A place between two child sets: the parents and the seeds of the set plan that lie before it.
class Cut {
 public:
  Cut() = default;
  __device__ Cut(unsigned parents, unsigned seeds, bool splits_group)
      : bits_(std::uint64_t{seeds} << 32 | parents << 2 | unsigned{splits_group} << 1) {
    bits_ |= popcount(bits_) % 2;
  }

  unsigned parents() const { return static_cast<unsigned>(bits_) >> 2; }
  unsigned seeds() const { return static_cast<unsigned>(bits_ >> 32); }
  bool splits_group() const { return bits_ & 2; }

  /// The lowest bit makes the parity even: with a parent too few, seeds would be read unwritten.
  bool is_intact() const { return popcount(bits_) % 2 == 0; }

 private:
  std::uint64_t bits_;
};

struct SetPlan {
  /// For each seed that a child set may have.
  static constexpr std::size_t kBytesPerSeed = 6;

  /// The least that `most_seeds` may be.
  static constexpr std::size_t kLeastRoom = 2 * kMaxMoves;

  DeviceBuffer<std::uint32_t> ends;  ///< of each parent's seeds
  std::vector<Cut> cuts;             ///< the end of each child set, which has a parent at least
};

// A child set is the children of some whole groups of a frontier. They are listed as seeds, a
// thread to a parent, and later kernels give a thread to each seed. Equal ones are found in a table
// that is small enough for the second cache.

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
  /// The arrays of the view, and the table.
  static constexpr std::size_t kBytesPerSeed =
      sizeof(Seed) + 2 * sizeof(std::uint32_t) + MergeIndex::kBytesPerNode;

  ChildSetView view;
  bool has_whole_groups;
  DeviceBuffer<Seed> seeds;
  DeviceBuffer<std::uint32_t> numbers;
};

enum class Merging { kNone, kWithinTrees, kAcrossTrees };

/// Makes one child set after another. The host waits only for each set plan.
class ChildSets {
 public:
  /// No child set has more than `most_seeds`, unless that is very few.
  ChildSets(const Frontier& parents, std::size_t first, const SliceFilter& slice_filter,
            Merging merging, std::size_t most_seeds);

  std::size_t next_parent() const { return planned_from_ + last_cut_.parents(); }
  bool at_end() const { return next_parent() == parents_.size; }
  bool needs_set_plan() const { return next_cut_ == set_plan_.cuts.size(); }

  /// All work on earlier child sets must come before it in this stream.
  void set_plan(const Stream& stream);

  /// It may be made in any stream, and lasts until the next set plan.
  ChildSet next(const Stream& stream);

 private:
  void merge(ChildSet& child_set, const Stream& stream) const;

  FrontierView parents_;
  SliceFilter slice_filter_;
  Merging merging_;
  std::size_t most_seeds_;

  std::size_t planned_from_;
  SetPlan set_plan_;
  std::size_t next_cut_ = 0;
  Cut last_cut_{};
  bool is_within_group_ = false;
};

// The last plies below a child set. Each position is counted once, and each parent then adds up the
// counts of its children. That goes to its root's entry of `totals`, times its paths, and to its
// own totals if it has any.

/// What is counted at the bottom of the tree.
struct LeafKind {
  int most_plies;
  std::size_t figures;         ///< in an entry of the totals
  std::size_t bytes_per_seed;  ///< that it takes beside the child set
  void (*add_up)(const ChildSetView& child_set, int plies, SharedCount* totals,
                 const Stream& stream);
};

extern const LeafKind kNodeCount;

/// One ply is classified: a second would save no more in merging than it costs in moves.
extern const LeafKind kMoveStatistics;

}  // namespace gridmate::cuda
