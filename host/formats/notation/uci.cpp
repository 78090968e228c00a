#include "host/formats/notation/uci.hpp"

#include <algorithm>
#include <array>

#include "core/move_list.hpp"
#include "core/text/spell_move.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {

std::string to_uci(const Position& position, Move move) {
  std::array<char, kMaxMoveLength> text{};
  Pen pen{text.data()};
  spell_uci(pen, position, move);
  return {text.data(), pen.at};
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

std::vector<std::string> uci_names(const Position& position) {
  std::vector<std::string> names;
  for (const Move move : MoveList(position.board)) names.push_back(to_uci(position, move));
  std::ranges::sort(names);
  return names;
}

}  // namespace gridmate::formats
