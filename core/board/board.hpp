#pragma once

#include "core/board/attacks.hpp"

namespace gridmate {

/// The values are the bits that a piece has in a Board's three planes.
enum class Piece : std::uint8_t {
  kNone = 0,
  kRook = 1,
  kBishop = 2,
  kQueen = 3,
  kPawn = 4,
  kCastlingRook = 5,  ///< a rook that keeps its right to castle
  kKnight = 6,
  kKing = 7,
};

/// The side to move, and its opponent.
enum class Side { kMover, kWaiter };

template <Side S>
inline constexpr Side kOpponent = S == Side::kMover ? Side::kWaiter : Side::kMover;

/// The ranks that a pawn of this side advances in one step.
template <Side S>
inline constexpr int kUp = S == Side::kMover ? 1 : -1;

/// A board's four planes, or with a vector for `Set`, those of several boards.
template <class Set>
struct Planes {
  Set straight{};  ///< bit 0 of the Piece on each square
  Set diagonal{};  ///< bit 1
  Set special{};   ///< bit 2
  Set mover{};     ///< the mover's pieces, and the empty square that en passant lands on

  bool operator==(const Planes&) const = default;

  GM_INLINE Set occupied() const { return straight | diagonal | special; }
  GM_INLINE Set en_passant() const { return mover & ~occupied(); }

  template <Side S>
  GM_INLINE Set pieces() const {
    return occupied() & (S == Side::kMover ? mover : ~mover);
  }

  // These sets hold the pieces of both sides.
  GM_INLINE Set pawns() const { return special & ~diagonal & ~straight; }
  GM_INLINE Set knights() const { return special & diagonal & ~straight; }
  GM_INLINE Set bishops() const { return ~special & diagonal & ~straight; }
  GM_INLINE Set rooks() const { return ~diagonal & straight; }
  GM_INLINE Set queens() const { return ~special & diagonal & straight; }
  GM_INLINE Set kings() const { return special & diagonal & straight; }
  GM_INLINE Set castling_rooks() const { return special & ~diagonal & straight; }

  template <Slide S>
  GM_INLINE Set sliders() const {
    return S == Slide::kDiagonal ? diagonal & ~special : straight & ~(special & diagonal);
  }

  template <Side S>
  GM_INLINE Square king() const {
    return first_square(kings() & pieces<S>());
  }

  GM_INLINE Piece piece_on(Square square) const {
    return static_cast<Piece>(((straight >> square) & 1) | ((diagonal >> square) & 1) << 1 |
                              ((special >> square) & 1) << 2);
  }

  /// Puts a piece on an empty square. It is the waiter's until the square is added to `mover`.
  GM_INLINE void put(Piece piece, Square square) {
    const auto code = static_cast<Bitboard>(piece);
    straight |= (code & 1) << square;
    diagonal |= ((code >> 1) & 1) << square;
    special |= (code >> 2) << square;
  }

  GM_INLINE void clear(Bitboard squares) {
    straight &= ~squares;
    diagonal &= ~squares;
    special &= ~squares;
    mover &= ~squares;
  }
};

/// All that decides which moves are legal, in 32 bytes. Equal boards are the same position.
///
/// A board is seen from the side to move, which always plays up the ranks from rank 1: each move
/// mirrors it. So the rules have no colours, and a warp's lanes never part over one.
using Board = Planes<Bitboard>;

/// The board with the other side to move and no en passant square: a null move.
GM_INLINE Board pass(const Board& board) {
  return {mirror(board.straight), mirror(board.diagonal), mirror(board.special),
          mirror(board.pieces<Side::kWaiter>())};
}

/// The pieces of side `S` that attack `square`, with sliders stopped by `occupied`.
template <Side S>
GM_INLINE Bitboard attackers(const Board& board, Square square, Bitboard occupied) {
  // Few sliders are in line at all. Tracing those is quicker than two reads of the large tables,
  // which are seldom in the cache while unrelated positions stream by.
  const Bitboard in_line =
      (slider_rays<Slide::kDiagonal>(square) & board.sliders<Slide::kDiagonal>()) |
      (slider_rays<Slide::kStraight>(square) & board.sliders<Slide::kStraight>());
  const Bitboard leapers = (pawn_attacks<-kUp<S>>(square) & board.pawns()) |
                           (knight_attacks(square) & board.knights()) |
                           (king_attacks(square) & board.kings());
  return (leapers & board.pieces<S>()) | in_sight(square, in_line & board.pieces<S>(), occupied);
}

/// The pieces that give check to side `S`.
template <Side S = Side::kMover>
GM_INLINE Bitboard checkers(const Board& board) {
  return attackers<kOpponent<S>>(board, board.king<S>(), board.occupied());
}

/// Spreads boards over a table. It proves nothing: equal hashes still need equal boards.
GM_INLINE std::uint64_t hash(const Board& board) {
  const auto fold = [](std::uint64_t sum, Bitboard plane) {
    const std::uint64_t product = (sum ^ plane) * 0x9e3779b97f4a7c15;
    return product ^ (product >> 32);
  };
  return fold(fold(fold(fold(fold(0, board.mover), board.special), board.diagonal), board.straight),
              0);
}

}  // namespace gridmate
