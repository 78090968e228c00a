#pragma once

// The search takes many nodes of a ply at once. It plays a wave of their moves, solves the children
// in the same way, and queues the nodes that are still open for the next wave. So a warp is full of
// like boards at the same step, and yet most moves after a node's first success are never played.

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "core/backend.hpp"
#include "cuda/label/channel.cuh"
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

/// Where a ply and its two queues lie in a channel. One queue is read while the other is filled.
struct PlyLayout {
  static constexpr std::size_t kNodeBytes = sizeof(Board) + 4 * sizeof(unsigned) + 2 * sizeof(Move);

  PlyLayout(Channel::Layout& layout, std::size_t nodes)
      : boards(layout.add<AlignedBoard>(nodes)),
        parents(layout.add<unsigned>(nodes)),
        best(layout.add<unsigned>(nodes)),
        arrivals(layout.add<Move>(nodes)),
        hints(layout.add<Move>(nodes)),
        queues{layout.add<unsigned>(nodes), layout.add<unsigned>(nodes)} {}

  Channel::Array<AlignedBoard> boards;
  Channel::Array<unsigned> parents, best;
  Channel::Array<Move> arrivals, hints;
  std::array<Channel::Array<unsigned>, 2> queues;
};

inline Move move_of_precedence(unsigned rank) {
  return Move(rank >> 9 & 63, rank >> 3 & 63, static_cast<Piece>(rank & 7));
}

class Search {
 public:
  Search(Channel& channel, std::size_t roots, std::size_t nodes, int max_moves,
         const SearchProgress& on_progress)
      : channel_(channel),
        stream_(channel.stream()),
        max_moves_(max_moves),
        on_progress_(on_progress) {
    Channel::Layout layout;
    counter_ = layout.add<unsigned>(1);
    positions_ = layout.add<Position>(roots);
    answers_ = layout.add<unsigned>(roots);
    const std::size_t mirrored = layout.size();
    for (int ply = 0; ply < plies_for(max_moves); ++ply)
      plies_.emplace_back(layout, ply == 0 ? roots : nodes);
    channel.reserve(mirrored, layout.size(), layout.size());
  }

  /// Looks one move further each time, from the positions that have no shorter mate.
  void run(std::span<const Position> positions, std::span<ForcedMate> mates) {
    const auto count = static_cast<unsigned>(positions.size());
    std::ranges::copy(positions, channel_.on_host(positions_));
    channel_.upload(positions_.offset, positions_.offset + positions.size_bytes());
    launch(plant_roots, count, kBlock, stream_, channel_.on_device(positions_), count, at(0));

    NodeQueue open{nullptr, 0, count};
    unsigned unfinished = count;
    for (int moves = 1; moves <= max_moves_ && open.size > 0; ++moves) {
      last_ply_ = plies_for(moves) - 1;
      if (moves == 1) {
        launch(find_mates_in_one, open.size, kBlock, stream_, at(0), open);
      } else {
        try_wave(0, open, kRootWave);
      }
      unsigned* best = channel_.on_host(answers_);
      copy_async(best, at(0).best, count, stream_);
      open = still_open(0, open);  // which waits for the copy too
      for (unsigned root = 0; root < count; ++root) {
        if (mates[root].moves == 0 && best[root] != kNoSuccess)
          mates[root] = {moves, move_of_precedence(best[root])};
      }
      const unsigned left = moves == max_moves_ ? 0 : open.size;
      on_progress_(std::exchange(unfinished, left) - left);
    }
  }

 private:
  static bool is_defending(int ply) { return ply % 2 == 1; }

  Ply at(int ply) const {
    const PlyLayout& arrays = plies_[ply];
    return {channel_.on_device(arrays.boards), channel_.on_device(arrays.parents),
            channel_.on_device(arrays.best),   channel_.on_device(arrays.arrivals),
            channel_.on_device(arrays.hints),  static_cast<unsigned>(arrays.boards.count)};
  }

  /// Runs a kernel, and gives what it has counted in its last parameter.
  template <class Kernel, class... Arguments>
  unsigned count_with(Kernel kernel, unsigned threads, const Arguments&... arguments) {
    on_progress_(0);
    unsigned* counter = channel_.on_device(counter_);
    zero_async(counter, 1, stream_);
    launch(kernel, threads, kBlock, stream_, arguments..., counter);
    copy_async(channel_.on_host(counter_), counter, 1, stream_);
    stream_.spin();
    return *channel_.on_host(counter_);
  }

  NodeQueue still_open(int ply, NodeQueue queue) {
    unsigned* open = channel_.on_device(plies_[ply].queues[0]);
    if (open == queue.nodes) open = channel_.on_device(plies_[ply].queues[1]);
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

  Channel& channel_;
  const Stream& stream_;
  int max_moves_;
  const SearchProgress& on_progress_;
  Channel::Array<unsigned> counter_;
  Channel::Array<Position> positions_;
  Channel::Array<unsigned> answers_;
  std::vector<PlyLayout> plies_;
  int last_ply_ = 0;  ///< where the attacker must mate at once
};

/// Fills `mates`, one for each position. It keeps within `memory` bytes of the device if it can: it
/// needs room for the moves of one board at each ply.
inline void search(Channel& channel, std::size_t memory, std::span<const Position> positions,
                   int max_moves, const SearchProgress& on_progress, std::span<ForcedMate> mates) {
  const std::size_t bytes_per_node =
      plies_for(max_moves) * PlyLayout::kNodeBytes + sizeof(Position) + sizeof(unsigned);
  // A small search takes no more memory than it is likely to fill.
  std::size_t likely = positions.size();
  for (int move = 1; move < max_moves && likely < kMostNodes; ++move) likely *= kNodesPerMove;
  const std::size_t nodes =
      std::clamp(std::min(memory / bytes_per_node, likely), kLeastNodes, kMostNodes);
  const std::size_t roots = std::min(nodes, positions.size());

  Search slices(channel, roots, nodes, max_moves, on_progress);
  for (std::size_t first = 0; first < positions.size(); first += roots) {
    const std::size_t count = std::min(roots, positions.size() - first);
    slices.run(positions.subspan(first, count), mates.subspan(first, count));
  }
}

}  // namespace gridmate::cuda::mate
