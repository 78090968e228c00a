#pragma once

#include "core/board/bitboard.hpp"
#include "core/board/board.hpp"

namespace gridmate {

/// A move, in the squares of the Board that it is played on. Castling is king takes own rook.
class Move {
 public:
  Move() = default;
  GM_INLINE constexpr Move(Square from, Square to, Piece promotion = Piece::kNone)
      : bits_(static_cast<std::uint16_t>(from | to << 6 | static_cast<int>(promotion) << 12)) {}

  GM_INLINE constexpr Square from() const { return bits_ & 63; }
  GM_INLINE constexpr Square to() const { return (bits_ >> 6) & 63; }
  GM_INLINE constexpr Piece promotion() const { return static_cast<Piece>(bits_ >> 12); }
  GM_INLINE constexpr std::uint16_t bits() const { return bits_; }

  // By value, because device code cannot take the address of kNullMove.
  GM_INLINE friend constexpr bool operator==(Move a, Move b) { return a.bits_ == b.bits_; }

 private:
  std::uint16_t bits_;
};

/// Stands for no move at all, or for passing the turn.
inline constexpr Move kNullMove{0, 0};

/// No board has more legal moves, whatever its material: a square is reached from at most eight
/// directions and by eight knights, and n movers have at most 27 moves each, which meet below 648.
/// Promotions and castling add at most 68.
inline constexpr int kMaxMoves = 720;

// These take a legal move and the board before it.

GM_INLINE bool is_castling(const Board& board, Move move) {
  return contains(board.pieces<Side::kMover>(), move.to());
}

GM_INLINE bool is_en_passant(const Board& board, Move move) {
  return contains(board.en_passant(), move.to()) && contains(board.pawns(), move.from());
}

GM_INLINE bool is_capture(const Board& board, Move move) {
  return contains(board.pieces<Side::kWaiter>(), move.to()) || is_en_passant(board, move);
}

/// Where castling puts the king and the rook, in standard chess and Chess960 alike.
struct Castling {
  Square king_from;
  Square rook_from;

  GM_INLINE bool kingside() const { return rook_from > king_from; }
  GM_INLINE Square king_to() const { return square_at(kingside() ? 6 : 2, rank_of(king_from)); }
  GM_INLINE Square rook_to() const { return square_at(kingside() ? 5 : 3, rank_of(king_from)); }
};

}  // namespace gridmate
