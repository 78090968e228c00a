#include "host/formats/notation/uci.hpp"

#include "core/move_list.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {

std::string to_uci(const Position& position, Move move) {
  if (move == kNullMove) return "0000";
  const bool two_steps = !position.chess960 && is_castling(position.board, move);
  const Square from = position.oriented(move.from());
  const Square to =
      position.oriented(two_steps ? Castling{move.from(), move.to()}.king_to() : move.to());
  std::string text{static_cast<char>('a' + file_of(from)), static_cast<char>('1' + rank_of(from)),
                   static_cast<char>('a' + file_of(to)), static_cast<char>('1' + rank_of(to))};
  if (move.promotion() != Piece::kNone) text += " rbq  n"[static_cast<int>(move.promotion())];
  return text;
}

std::optional<Move> parse_uci(const Position& position, std::string_view text) {
  Position as_chess960 = position;
  as_chess960.chess960 = true;
  for (const Move move : MoveList(position.board)) {
    if (equal_ignoring_case(text, to_uci(position, move)) ||
        equal_ignoring_case(text, to_uci(as_chess960, move))) {
      return move;
    }
  }
  return std::nullopt;
}

}  // namespace gridmate::formats
