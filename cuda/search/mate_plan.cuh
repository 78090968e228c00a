#pragma once

// The search takes many nodes of a ply at once. It plays a wave of their moves, solves the children
// in the same way, and queues the nodes that are still open for the next wave. So a warp is full of
// like boards at the same step, and yet most moves after a node's first success are never played.
//
// The stack of that recursion is on the device, so the host need not know what any step has found.

#include "core/mates/move_order.hpp"
#include "cuda/search/mate_tree.cuh"

namespace gridmate::cuda::mate {

enum class Action { kFindMatesInOne, kPlayFirstDefences, kPlayMoves, kBackUp, kKeepOpen, kRest };

/// The work of one launch.
struct Step {
  Action action;
  int ply;
  NodeQueue queue;
  unsigned kinds;  ///< of the moves to play, or of those that are backed up; 0 for first defences
};

class Plan {
 public:
  Step step;
  int moves;            ///< the length of the mates that are being looked for
  unsigned unfinished;  ///< roots
  unsigned counted;     ///< by this step: the children that it makes, or the nodes that it keeps
  unsigned blocks_done;

  __device__ void start(unsigned roots) {
    moves = 1;
    unfinished = roots;
    counted = blocks_done = 0;
    enter(0, roots);
  }

  /// Chooses the next step, when this one has come to a `count`.
  __device__ void advance(const Tree& tree, unsigned count) {
    const int ply = step.ply;
    Frame& frame = frames_[ply];
    switch (step.action) {
      case Action::kPlayMoves:
        if (count > tree.capacity) {
          // It is played again, shorter. The moves of a single board always fit.
          frame.longest_run = max(1U, step.queue.size / (count / tree.capacity + 1));
          return go_on(ply);
        }
        frame.played += step.queue.size;
        [[fallthrough]];
      case Action::kPlayFirstDefences: return count > 0 ? enter(ply + 1, count) : go_on(ply);
      case Action::kKeepOpen:
        frame.open = {tree.other_queue(ply, frame.open), 0, count};
        return ply == 0 ? look_further(tree) : start_wave(tree, ply, next_kinds(tree, ply));
      case Action::kBackUp: return go_on(ply - 1);
      default: return go_on(ply);
    }
  }

 private:
  struct Frame {
    unsigned nodes;
    NodeQueue open;        ///< those that had not succeeded when this wave began
    unsigned kinds;        ///< of the moves of this wave
    unsigned untried;      ///< the kinds that are left
    unsigned played;       ///< of the open nodes, in this wave
    unsigned longest_run;  ///< of nodes whose children should fit the next ply
  };

  /// Each wave has its steps, which take a while even with no boards. So all moves that are left
  /// make one wave if they lead to fewer boards than this for each thread.
  static constexpr float kBoardsForOneWave = 16;

  __device__ static unsigned usual_moves(unsigned kinds) {
    return (kinds & kCheckingMoves ? 8 : 0) + (kinds & kSharpMoves ? 8 : 0) +
           (kinds & kQuietMoves ? 28 : 0);
  }

  __device__ int last_ply() const { return plies_for(moves) - 1; }

  /// Before any wave, an attacker looks for a mate in one, and a defender tries its best defence.
  __device__ void enter(int ply, unsigned nodes) {
    const NodeQueue all{nullptr, 0, nodes};
    frames_[ply] = {nodes, all, 0, ply == last_ply() ? 0U : kAllMoves, nodes, 0};
    step = {is_defending(ply) ? Action::kPlayFirstDefences : Action::kFindMatesInOne, ply, all, 0};
  }

  /// The next run of this wave, or else the next wave, or else the ply is solved.
  __device__ void go_on(int ply) {
    const Frame& frame = frames_[ply];
    if (frame.played < frame.open.size) {
      const unsigned size = min(frame.longest_run, frame.open.size - frame.played);
      step = {Action::kPlayMoves, ply, {frame.open.nodes, frame.played, size}, frame.kinds};
    } else if (ply == 0 || (frame.untried && frame.open.size > 0)) {
      step = {Action::kKeepOpen, ply, frame.open, 0};
    } else {
      step = {Action::kBackUp, ply, {nullptr, 0, frame.nodes}, frames_[ply - 1].kinds};
    }
  }

  /// Checks leave few replies and mate most often. An attacker's sharp moves then find the killers
  /// for its quiet ones.
  __device__ unsigned next_kinds(const Tree& tree, int ply) const {
    const Frame& frame = frames_[ply];
    float boards = static_cast<float>(frame.open.size) * usual_moves(frame.untried);
    for (int below = ply + 1; below < last_ply(); ++below)
      boards *= is_defending(below) ? 1 : usual_moves(kAllMoves);
    if (boards < kBoardsForOneWave * tree.threads) return frame.untried;
    if (is_defending(ply) && frame.untried == kAllMoves) return kCheckingMoves | kSharpMoves;
    return frame.untried & -frame.untried;
  }

  __device__ void start_wave(const Tree& tree, int ply, unsigned kinds) {
    Frame& frame = frames_[ply];
    frame.kinds = kinds;
    frame.untried &= ~kinds;
    frame.played = 0;
    frame.longest_run = tree.capacity / usual_moves(kinds);
    go_on(ply);
  }

  /// One move further, from the roots that have no shorter mate. A root needs all of its successes,
  /// to choose among them.
  __device__ void look_further(const Tree& tree) {
    unfinished = moves == tree.max_moves ? 0 : frames_[0].open.size;
    if (unfinished == 0) {
      step.action = Action::kRest;
      return;
    }
    ++moves;
    start_wave(tree, 0, kAllMoves);
  }

  Frame frames_[plies_for(kMaxMateMoves)];
};

}  // namespace gridmate::cuda::mate
