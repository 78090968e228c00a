#pragma once

// Legal move generation. Moves go to a sink in sets, so that counting never lists them:
//
//   sink.piece_moves<MoveStyle>(from, targets)
//   sink.pawn_moves<Step>(targets)   each from `target - Step`; four moves on the last rank
//   sink.castling(move), sink.en_passant(move)

#include "core/rules/king_safety.hpp"
#include "core/rules/play.hpp"

namespace gridmate {

/// How a piece makes the moves of one set. A queen has two sets.
enum class MoveStyle { kDiagonal, kStraight, kKnight, kKing };

namespace detail {

template <Side S, class Sink>
GM_INLINE void generate_pawn_moves(const Board& board, const Constraints& limits, Sink& sink) {
  constexpr int kAhead = kUp<S>;
  const Bitboard pawns = board.pawns() & board.pieces<S>();
  const Bitboard free = pawns & ~limits.pins();
  const Bitboard empty = ~board.occupied();

  // One step cannot take a pinned pawn to another pin's line, so the union of the lines will do.
  const Bitboard single =
      empty & (shift<0, kAhead>(free) |
               (shift<0, kAhead>(pawns & limits.straight_pins) & limits.straight_pins));
  const Bitboard twice = empty & shift<0, kAhead>(single & rank_squares(kAhead > 0 ? 2 : 5));
  sink.template pawn_moves<8 * kAhead>(single & limits.answers);
  sink.template pawn_moves<16 * kAhead>(twice & limits.answers);

  const Bitboard victims = board.pieces<kOpponent<S>>() & limits.answers;
  const Bitboard pinned = pawns & limits.diagonal_pins;
  sink.template pawn_moves<8 * kAhead - 1>(
      victims & (shift<-1, kAhead>(free) | (shift<-1, kAhead>(pinned) & limits.diagonal_pins)));
  sink.template pawn_moves<8 * kAhead + 1>(
      victims & (shift<1, kAhead>(free) | (shift<1, kAhead>(pinned) & limits.diagonal_pins)));
}

template <Slide S, class Sink>
GM_INLINE void generate_slider_moves(const Board& board, Bitboard own, const Constraints& limits,
                                     Sink& sink) {
  constexpr MoveStyle kGait = S == Slide::kDiagonal ? MoveStyle::kDiagonal : MoveStyle::kStraight;
  const Bitboard sliders = board.sliders<S>() & own;
  const Bitboard allowed = ~own & limits.answers;
  for (const Square from : Squares(sliders & ~limits.pins())) {
    sink.template piece_moves<kGait>(from, slider_attacks<S>(from, board.occupied()) & allowed);
  }
  for (const Square from : Squares(sliders & limits.pins_along<S>())) {
    sink.template piece_moves<kGait>(
        from, allowed & limits.pins_along<S>() & slider_attacks<S>(from, board.occupied()));
  }
}

}  // namespace detail

/// The moves of every piece of side `S` but the king, without en passant.
template <Side S, class Sink>
GM_INLINE void generate_army_moves(const Board& board, const Constraints& limits, Sink& sink) {
  const Bitboard own = board.pieces<S>();
  detail::generate_pawn_moves<S>(board, limits, sink);
  for (const Square from : Squares(board.knights() & own & ~limits.pins())) {
    sink.template piece_moves<MoveStyle::kKnight>(from,
                                                  knight_attacks(from) & ~own & limits.answers);
  }
  detail::generate_slider_moves<Slide::kDiagonal>(board, own, limits, sink);
  detail::generate_slider_moves<Slide::kStraight>(board, own, limits, sink);
}

/// The rooks of side `S` that may castle unless the king's path is attacked.
template <Side S>
GM_INLINE Bitboard rooks_ready_to_castle(const Board& board, Square king,
                                         const Constraints& limits) {
  // In Chess960 the rook may be what shields the king's destination; then it is pinned.
  const Bitboard rooks = board.castling_rooks() & board.pieces<S>() & ~limits.pins();
  if (!rooks || limits.in_check()) return 0;
  Bitboard ready = 0;
  for (const Square rook : Squares(rooks)) {
    if (!(castling_path(king, rook).must_be_empty & board.occupied())) ready |= bit(rook);
  }
  return ready;
}

GM_INLINE bool may_castle(Square king, Square rook, Bitboard occupied, Bitboard danger) {
  const CastlingPath path = castling_path(king, rook);
  return !((path.must_be_empty & occupied) | (path.must_be_safe & danger));
}

template <Side S, class Sink>
GM_INLINE void generate_king_moves(const Board& board, Square king, Bitboard ready_rooks,
                                   Bitboard danger, Sink& sink) {
  sink.template piece_moves<MoveStyle::kKing>(king,
                                              king_attacks(king) & ~board.pieces<S>() & ~danger);
  for (const Square rook : Squares(ready_rooks)) {
    if (may_castle(king, rook, board.occupied(), danger)) sink.castling(Move(king, rook));
  }
}

/// All legal moves of the side to move, in an order that is the same on every backend.
template <class Sink>
GM_INLINE void generate_moves(const Board& board, Sink& sink) {
  const Square king = board.king<Side::kMover>();
  const Constraints limits = find_constraints(board, king);
  const Bitboard ready_rooks = rooks_ready_to_castle<Side::kMover>(board, king, limits);
  generate_king_moves<Side::kMover>(board, king, ready_rooks,
                                    king_danger(board, king, ready_rooks != 0), sink);
  generate_army_moves<Side::kMover>(board, limits, sink);
  for (const Square from : Squares(en_passant_capturers(board))) {
    sink.en_passant(Move(from, first_square(board.en_passant())));
  }
}

/// A sink that counts.
struct MoveCounter {
  int count = 0;

  template <MoveStyle>
  GM_INLINE void piece_moves(Square /*from*/, Bitboard targets) {
    count += popcount(targets);
  }

  template <int Step>
  GM_INLINE void pawn_moves(Bitboard targets) {
    count += popcount(targets);
    if constexpr (Step % 16 != 0) count += 3 * popcount(targets & (Step > 0 ? kRank8 : kRank1));
  }

  GM_INLINE void castling(Move /*move*/) { ++count; }
  GM_INLINE void en_passant(Move /*move*/) { ++count; }
};

/// A sink that calls `visit(move)` for each of the mover's moves.
template <class Visit, class VisitCastling = Visit>
struct MoveVisitor {
  Visit& visit;
  VisitCastling& visit_castling;

  template <MoveStyle>
  GM_INLINE void piece_moves(Square from, Bitboard targets) {
    for (const Square to : Squares(targets)) visit(Move(from, to));
  }

  template <int Step>
  GM_INLINE void pawn_moves(Bitboard targets) {
    for (const Square to : Squares(targets & ~kRank8)) visit(Move(to - Step, to));
    if constexpr (Step != 16) {
      for (const Square to : Squares(targets & kRank8)) {
        visit(Move(to - Step, to, Piece::kQueen));
        visit(Move(to - Step, to, Piece::kRook));
        visit(Move(to - Step, to, Piece::kBishop));
        visit(Move(to - Step, to, Piece::kKnight));
      }
    }
  }

  GM_INLINE void castling(Move move) { visit_castling(move); }
  GM_INLINE void en_passant(Move move) { visit(move); }
};

GM_INLINE int count_moves(const Board& board) {
  MoveCounter counter;
  generate_moves(board, counter);
  return counter.count;
}

/// `visit` is inlined at many places: keep it small, or use a MoveList.
template <class Visit>
GM_INLINE void for_each_move(const Board& board, Visit&& visit) {
  MoveVisitor<Visit> visitor{visit, visit};
  generate_moves(board, visitor);
}

}  // namespace gridmate
