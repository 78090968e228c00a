#pragma once

// The quick proof that a side cannot mate: every line soon ends in a lack of moves or material, or
// in a static proof. It gives up with the first line that survives, so a position without a proof
// costs one line.

#include "core/winnability/mating_net.hpp"
#include "core/winnability/screen.hpp"
#include "core/winnability/verdict.hpp"

namespace gridmate::winnability {

/// It holds all that a proof needs, its stack too, so that a device can choose where that lies.
class QuickProof {
 public:
  GM_OUTLINED bool disproves(const Board& root, Side winner) {
    nodes_left_ = kMaxNodes;
    Step step{root};
    for (int depth = 0;;) {
      const bool moves = (depth % 2 == 0) == (winner == Side::kMover);
      const Look look =
          moves ? look_at<Side::kMover>(step, depth) : look_at<Side::kWaiter>(step, depth);
      if (look == Look::kSurvives) return false;
      if (look == Look::kGoesOn) line_[depth++].open(step);
      while (depth > 0 && !line_[depth - 1].has_move()) --depth;
      if (depth == 0) return true;
      step = line_[depth - 1].take_move();
    }
  }

 private:
  static constexpr int kMaxDepth = 8;
  static constexpr int kMaxNodes = 64;

  enum class Look { kEnds, kSurvives, kGoesOn };

  /// A board, and what is known of the line that leads to it.
  struct Step {
    Board board;
    bool examined = false;  ///< a static proof has failed, and all moves since were reversible
    bool free = false;      ///< the last board that was looked at had plenty of moves
  };

  /// A board of the line, with the moves that are still to be tried.
  class Fork {
   public:
    GM_INLINE void open(const Step& step) {
      step_ = step;
      list_from(0);
    }

    GM_INLINE bool has_move() {
      if (tried_ == moves_.size() && !moves_.is_last()) list_from(moves_.next_first());
      return tried_ < moves_.size();
    }

    GM_INLINE Step take_move() {
      const Move move = moves_[tried_++];
      return {play(step_.board, move), step_.examined && is_reversible(step_.board, move),
              step_.free};
    }

   private:
    GM_OUTLINED void list_from(int first) {
      moves_.reset(first);
      for_each_move(step_.board, moves_);
      tried_ = 0;
    }

    Step step_;
    MoveWindow moves_;
    int tried_ = 0;
  };

  template <Side Winner>
  GM_INLINE Look look_at(Step& step, int depth) {
    const Board& board = step.board;
    if (lacks_mating_material<Winner>(board)) return Look::kEnds;
    const bool locked = looks_locked<Winner>(board);
    const bool worth_a_try = locked || (depth > 0 && rammed_pawns<Winner>(board));
    if (worth_a_try && !step.examined && suits_static_proof(board)) {
      if (!has_open_road(board, Winner) && !mating_squares(board, Winner, bounds_))
        return Look::kEnds;
      step.examined = true;
    }

    const int moves = count_moves(board);
    if (moves == 0) {
      return Winner == Side::kWaiter && checkers(board) ? Look::kSurvives : Look::kEnds;
    }
    const bool stays_free = step.free && moves >= kFreeMoves && !locked;
    step.free = moves >= kFreeMoves;
    return stays_free || depth == kMaxDepth || --nodes_left_ < 0 ? Look::kSurvives : Look::kGoesOn;
  }

  std::array<Fork, kMaxDepth> line_;
  FutureBounds bounds_;
  int nodes_left_ = 0;
};

/// Whether quick_verdicts() has more to do than to read the screening. Unless the verdict on
/// `each_side` is wanted, all that matters is whether the position is dead.
GM_INLINE bool needs_proof(Screening screening, bool each_side) {
  if (!each_side &&
      (screening.mover == MatingChance::kOpen || screening.waiter == MatingChance::kOpen))
    return false;
  return screening.mover == MatingChance::kDoubtful || screening.waiter == MatingChance::kDoubtful;
}

/// What a screening says by itself.
GM_INLINE Verdicts screened_verdicts(Screening screening, Color turn) {
  const auto verdict = [](MatingChance chance) {
    return chance == MatingChance::kHasMated   ? Verdict::kCanMate
           : chance == MatingChance::kHopeless ? Verdict::kCannotMate
                                               : Verdict::kUnknown;
  };
  const Verdict mover = verdict(screening.mover);
  const Verdict waiter = verdict(screening.waiter);
  return turn == Color::kWhite ? Verdicts{mover, waiter} : Verdicts{waiter, mover};
}

/// Goes on from a position's screening with the quick proofs that needs_proof() speaks of.
GM_SHARED Verdicts quick_verdicts(const Position& position, Screening screening, bool each_side,
                                  QuickProof& proof) {
  const Board& board = position.board;
  // The side with more pieces is the likelier to settle that the position is alive.
  const Bitboard pieces = board.occupied() & ~board.pawns();
  bool movers_turn = popcount(pieces & board.mover) >= popcount(pieces & ~board.mover);
  for (int sides = 0; sides < 2 && needs_proof(screening, each_side); ++sides) {
    MatingChance& chance = movers_turn ? screening.mover : screening.waiter;
    if (chance == MatingChance::kDoubtful) {
      const bool is_proved = proof.disproves(board, movers_turn ? Side::kMover : Side::kWaiter);
      chance = is_proved ? MatingChance::kHopeless : MatingChance::kOpen;
    }
    movers_turn = !movers_turn;
  }
  return screened_verdicts(screening, position.turn);
}

GM_SHARED bool is_proved_dead(const Position& position, QuickProof& proof) {
  return quick_verdicts(position, screen(position.board), false, proof).dead();
}

}  // namespace gridmate::winnability
