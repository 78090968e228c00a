#include "host/api/session.hpp"

#include "core/rules/move_list.hpp"
#include "core/rules/play.hpp"
#include "host/engine_check/check.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"

namespace gridmate::api {

Position position_after(const std::optional<std::string>& fen, bool chess960,
                        const std::vector<std::string>& moves) {
  const formats::ParsedFen parsed =
      fen ? formats::parse_root(*fen, chess960) : formats::ParsedFen{start_position(chess960)};
  if (!parsed.errors.empty()) throw Failure<BadArgument>(parsed.errors[0]);
  Position position = parsed.position;
  for (const std::string& name : moves) {
    const std::optional<Move> move = formats::parse_uci(position, name);
    if (!move)
      throw Failure<BadArgument>(
          Diagnostic{"illegal_move", name + " in " + formats::to_fen(position)});
    position = play(position, *move);
  }
  return position;
}

std::vector<std::pair<std::string, Count>> divide(PerftEngine& perft, const Position& position,
                                                  int depth) {
  const std::vector<Count> counts = jobs::divide_all(perft, {&position, 1}, depth).front();
  std::vector<std::pair<std::string, Count>> named;
  for (const Move move : MoveList(position.board))
    named.emplace_back(formats::to_uci(position, move), counts[named.size()]);
  return named;
}

}  // namespace gridmate::api
