#pragma once

// The search takes many nodes of a ply at once. It plays a wave of their moves, solves the children
// in the same way, and queues the nodes that are still open for the next wave. So a warp is full of
// like boards at the same step, and yet most moves after a node's first success are never played.

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "core/engines/backend.hpp"
#include "cuda/arena.cuh"
#include "cuda/search/mate_kernels.cuh"

namespace gridmate::cuda::mate {

/// The nodes of a ply, and so the threads of a launch.
inline constexpr std::size_t kMostNodes = std::size_t{1} << 20;
inline constexpr std::size_t kLeastNodes = kMaxMoves;

/// A generous guess at how much each further move widens a ply.
inline constexpr std::size_t kNodesPerMove = 128;

/// Some kinds of move, and about how many of them a board has.
struct Wave {
  unsigned kinds;
  unsigned usual_moves;
};

/// A root needs all of its successes, to choose among them.
inline constexpr Wave kRootWave{kAllMoves, 48};
/// Checks leave few replies and mate most often. The second wave finds killers for the third.
inline constexpr std::array<Wave, 3> kAttackWaves{
    {{kCheckingMoves, 8}, {kSharpMoves, 12}, {kQuietMoves, 40}}};
/// These follow the likeliest defence.
inline constexpr std::array<Wave, 2> kDefenceWaves{
    {{kCheckingMoves | kSharpMoves, 12}, {kQuietMoves, 32}}};

constexpr int plies_for(int moves) { return 2 * moves - 1; }

/// A ply and its two queues, of which one is read while the other is filled.
struct QueuedPly : Ply {
  static constexpr std::size_t kNodeBytes = sizeof(Board) + 4 * sizeof(unsigned) + 2 * sizeof(Move);

  void take(Arena& arena, std::size_t nodes) {
    capacity = static_cast<unsigned>(nodes);
    arena.take(boards, nodes);
    arena.take(parents, nodes);
    arena.take(best, nodes);
    arena.take(arrivals, nodes);
    arena.take(hints, nodes);
    for (unsigned*& queue : queues) arena.take(queue, nodes);
  }

  std::array<unsigned*, 2> queues;
};

class Search {
 public:
  Search(const Stream& stream, Arena& counter, Arena& arrays, std::size_t roots, std::size_t nodes,
         int max_moves, const SearchProgress& on_progress)
      : stream_(stream),
        max_moves_(max_moves),
        on_progress_(on_progress),
        plies_(plies_for(max_moves)) {
    counter.lay_out([&] { counter.take(counter_, 1); });
    counted_ = counter.twin(counter_);
    arrays.lay_out([&] {
      for (QueuedPly& ply : plies_) ply.take(arrays, &ply == plies_.data() ? roots : nodes);
    });
  }

  /// Looks one move further each time, from the positions that have no shorter mate.
  void run(const Position* positions, unsigned count, ForcedMate* mates) {
    launch(plant_roots, count, kBlock, stream_, positions, count, at(0), mates);
    NodeQueue open{nullptr, 0, count};
    unsigned unfinished = count;
    for (int moves = 1; moves <= max_moves_ && open.size > 0; ++moves) {
      last_ply_ = plies_for(moves) - 1;
      if (moves == 1) {
        launch(find_mates_in_one, open.size, kBlock, stream_, at(0), open);
      } else {
        try_wave(0, open, kRootWave);
      }
      launch(note_mates, open.size, kBlock, stream_, at(0), open, moves, mates);
      open = still_open(0, open);  // which waits
      const unsigned left = moves == max_moves_ ? 0 : open.size;
      on_progress_(std::exchange(unfinished, left) - left);
    }
  }

 private:
  static bool is_defending(int ply) { return ply % 2 == 1; }

  Ply at(int ply) const { return plies_[ply]; }

  /// Runs a kernel, and gives what it has counted in its last parameter.
  template <class Kernel, class... Arguments>
  unsigned count_with(Kernel kernel, unsigned threads, const Arguments&... arguments) {
    on_progress_(0);
    zero_async(counter_, 1, stream_);
    launch(kernel, threads, kBlock, stream_, arguments..., counter_);
    copy_async(counted_, counter_, 1, stream_);
    stream_.spin();
    return *counted_;
  }

  NodeQueue still_open(int ply, NodeQueue queue) {
    unsigned* open = plies_[ply].queues[0];
    if (open == queue.nodes) open = plies_[ply].queues[1];
    return {open, 0, count_with(keep_open, queue.size, at(ply), queue, open)};
  }

  /// Finds out which of the first `count` nodes of a ply succeed.
  void solve(int ply, unsigned count) {
    if (count == 0) return;
    const NodeQueue all{nullptr, 0, count};
    if (is_defending(ply)) {
      const unsigned children =
          count_with(play_first_defences, count, at(ply - 1), at(ply), all, at(ply + 1));
      solve_children(ply, children, nullptr);
      try_waves(ply, all, kDefenceWaves);
    } else {
      launch(find_mates_in_one, count, kBlock, stream_, at(ply), all);
      if (ply < last_ply_) try_waves(ply, all, kAttackWaves);
    }
  }

  void try_waves(int ply, NodeQueue open, std::span<const Wave> waves) {
    for (const Wave wave : waves) {
      open = still_open(ply, open);
      if (open.size == 0) return;
      try_wave(ply, open, wave);
    }
  }

  /// Takes the queue in runs whose children fit the next ply. A run that overflows is played again,
  /// shorter; the moves of a single board always fit.
  void try_wave(int ply, NodeQueue queue, Wave wave) {
    const Ply next = at(ply + 1);
    unsigned most = next.capacity / wave.usual_moves;
    for (unsigned first = 0; first < queue.size;) {
      const NodeQueue run{queue.nodes, first, std::min(most, queue.size - first)};
      const unsigned children =
          count_with(play_moves, run.size, at(ply), run, wave.kinds, is_defending(ply), next);
      if (children > next.capacity) {
        most = std::max(1U, run.size / (children / next.capacity + 1));
        continue;
      }
      solve_children(ply, children, is_defending(ply) ? at(ply - 1).hints : nullptr);
      first += run.size;
    }
  }

  void solve_children(int ply, unsigned count, Move* killers) {
    solve(ply + 1, count);
    launch(back_up, count, kBlock, stream_, at(ply + 1), count, at(ply), killers);
  }

  const Stream& stream_;
  int max_moves_;
  const SearchProgress& on_progress_;
  std::vector<QueuedPly> plies_;
  unsigned* counter_ = nullptr;
  unsigned* counted_ = nullptr;  ///< its copy on the host
  int last_ply_ = 0;             ///< where the attacker must mate at once
};

/// Fills `mates`, one for each position. It keeps within `memory` bytes of the device if it can: it
/// needs room for the moves of one board at each ply.
inline void search(const Stream& stream, Arena& counter, Arena& arrays, std::size_t memory,
                   std::span<const Position> positions, int max_moves,
                   const SearchProgress& on_progress, ForcedMate* mates) {
  const std::size_t bytes_per_node = Arena::roomy(plies_for(max_moves) * QueuedPly::kNodeBytes);
  // A small search takes no more memory than it is likely to fill.
  std::size_t likely = positions.size();
  for (int move = 1; move < max_moves && likely < kMostNodes; ++move) likely *= kNodesPerMove;
  const std::size_t nodes =
      std::clamp(std::min(memory / bytes_per_node, likely), kLeastNodes, kMostNodes);
  const std::size_t roots = std::min(nodes, positions.size());

  Search slices(stream, counter, arrays, roots, nodes, max_moves, on_progress);
  for (std::size_t first = 0; first < positions.size(); first += roots) {
    const std::size_t count = std::min(roots, positions.size() - first);
    slices.run(positions.data() + first, static_cast<unsigned>(count), mates + first);
  }
}

}  // namespace gridmate::cuda::mate
