#pragma once

#include "core/mates/move_order.hpp"
#include "core/perft/options.hpp"

namespace gridmate {

/// Calls `count(statistic)` for each Statistic from kChecks on that a legal move adds to.
template <class Counter>
GM_INLINE void classify_check(const Board& board, Move move, Counter&& count) {
  const Board next = play_loosely(board, move);
  const Bitboard checking = mirror(checkers(next));
  if (!checking) return;
  const Square moved =
      is_castling(board, move) ? Castling{move.from(), move.to()}.rook_to() : move.to();
  count(kChecks);
  if (several(checking)) {
    count(kDoubleChecks);
  } else if (checking != bit(moved)) {
    count(kDiscoveredChecks);
  }
  if (count_moves(next) == 0) count(kCheckmates);
}

/// The same for all of the Statistics.
template <class Counter>
GM_INLINE void classify_move(const Board& board, Move move, Counter&& count) {
  count(kNodes);
  if (is_capture(board, move)) count(kCaptures);
  if (is_en_passant(board, move)) count(kEnPassant);
  if (is_castling(board, move)) count(kCastles);
  if (move.promotion() != Piece::kNone) count(kPromotions);
  classify_check(board, move, count);
}

namespace detail {

/// A sink that classifies whole sets of moves, and passes on those that may give check.
template <class Sink>
class SetClassifier {
 public:
  Statistics<unsigned> counts{};

  GM_INLINE SetClassifier(const Board& board, Sink& sink)
      : victims_(board.pieces<Side::kWaiter>()), checks_(board, kCheckingMoves, sink) {}

  template <MoveStyle G>
  GM_INLINE void piece_moves(Square from, Bitboard targets) {
    counts[kNodes] += popcount(targets);
    counts[kCaptures] += popcount(targets & victims_);
    checks_.template piece_moves<G>(from, targets);
  }

  template <int Step>
  GM_INLINE void pawn_moves(Bitboard targets) {
    const int promoting = Step == 16 ? 0 : popcount(targets & kRank8);
    const int moves = popcount(targets) + 3 * promoting;
    counts[kNodes] += moves;
    counts[kCaptures] += Step % 8 == 0 ? 0 : moves;
    counts[kPromotions] += 4 * promoting;
    checks_.template pawn_moves<Step>(targets);
  }

  GM_INLINE void castling(Move move) {
    ++counts[kNodes];
    ++counts[kCastles];
    checks_.castling(move);
  }

  GM_INLINE void en_passant(Move move) {
    ++counts[kNodes];
    ++counts[kCaptures];
    ++counts[kEnPassant];
    checks_.en_passant(move);
  }

 private:
  Bitboard victims_;
  KindFilter<Sink> checks_;
};

}  // namespace detail

/// The Statistics before kChecks of all moves of a board. The few moves that may give check go to
/// `visit`, and the rest is their classify_check().
template <class Visit>
GM_INLINE Statistics<unsigned> classify_sets(const Board& board, Visit&& visit) {
  MoveVisitor<Visit> visitor{visit, visit};
  detail::SetClassifier classifier(board, visitor);
  generate_moves(board, classifier);
  return classifier.counts;
}

}  // namespace gridmate
