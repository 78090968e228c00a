#pragma once

// The legal moves of a position, in the order of their names or of their numbers. The pen goes in
// and out by value, so that the caller's can stay in registers.

#include "core/keys/move_space.hpp"
#include "core/text/spell_move.hpp"

namespace gridmate {

/// The moves of nine queens and all other pieces, each on an empty board, and two castlings. A
/// device takes only material that a game can have.
inline constexpr int kMostMovesInAGame = 9 * 27 + 2 * (14 + 13 + 8) + 8 + 2;

namespace detail {

/// A number below 2^16 for each legal move, in rising order.
class SortedMoves {
 public:
  template <class NumberOf>
  GM_INLINE SortedMoves(const Board& board, NumberOf number_of) {
    for_each_move(board, [this](Move move) { numbers_[size_++] = move.bits(); });
    for (int sorted = 0; sorted < size_; ++sorted) {
      const int bits = numbers_[sorted];
      const int number = number_of(Move(bits & 63, bits >> 6 & 63, static_cast<Piece>(bits >> 12)));
      int place = sorted;
      for (; place > 0 && numbers_[place - 1] > number; --place)
        numbers_[place] = numbers_[place - 1];
      numbers_[place] = static_cast<std::uint16_t>(number);
    }
  }

  GM_INLINE int size() const { return size_; }
  GM_INLINE unsigned operator[](int place) const { return numbers_[place]; }

 private:
  int size_ = 0;
#ifdef __CUDA_ARCH__
  std::array<std::uint16_t, kMostMovesInAGame> numbers_;
#else
  std::array<std::uint16_t, kMaxMoves> numbers_;
#endif
};

/// A name starts with its file, so this puts squares in the order of their names, and back.
constexpr int transposed(int square) { return (square & 7) << 3 | square >> 3; }

}  // namespace detail

/// As in "a2a3 a2a4 b1a3".
template <class Out>
GM_OUTLINED Out spell_legal_moves(Out out, const Position& position) {
  constexpr std::string_view kPromotions = "-BNQR";
  const auto place_of = [&](Square square) {
    return detail::transposed(position.oriented(square));
  };
  const auto square_of = [&](unsigned place) {
    return position.oriented(detail::transposed(static_cast<int>(place & 63)));
  };
  const detail::SortedMoves moves(position.board, [&](Move move) {
    int promotion = 0;
    while (piece_of(kPromotions[promotion]) != move.promotion()) ++promotion;
    return place_of(move.from()) << 9 | place_of(written_target(position, move)) << 3 | promotion;
  });
  for (int place = 0; place < moves.size(); ++place) {
    const unsigned number = moves[place];
    out.put_if(place > 0, ' ');
    spell_uci(
        out, position,
        Move(square_of(number >> 9), square_of(number >> 3), piece_of(kPromotions[number & 7])));
  }
  return out;
}

/// As in "34 36 159", with a space `between`.
template <class Out>
GM_OUTLINED Out spell_legal_indices(Out out, const Position& position, MoveSpace space,
                                    char between) {
  const detail::SortedMoves indices(position.board,
                                    [&](Move move) { return move_index(space, position, move); });
  for (int place = 0; place < indices.size(); ++place) {
    out.put_if(place > 0, between);
    spell_number(out, indices[place]);
  }
  return out;
}

}  // namespace gridmate
