#include "host/engine_check/comparison.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/rules/move_list.hpp"
#include "host/formats/notation/moves.hpp"

namespace gridmate::jobs {
namespace {

/// Castling has three names: king takes rook, where the king goes, and O-O.
bool names(std::string_view name, const Position& position, Move move) {
  Position notation = position;
  notation.chess960 = true;
  if (name == formats::to_uci(notation, move)) return true;
  if (!is_castling(position.board, move)) return false;
  notation.chess960 = false;
  return name == formats::to_uci(notation, move) ||
         name == (move.to() > move.from() ? "O-O" : "O-O-O");
}

/// A move that need not be legal.
Move named_move(const Position& position, std::string_view name) {
  const auto square = [&](std::size_t at) {
    return position.oriented(square_at(name[at] - 'a', name[at + 1] - '1'));
  };
  return {square(0), square(2)};
}

bool is_pinned(const Board& board, Square square) {
  const Square king = board.king<Side::kMover>();
  return attackers<Side::kWaiter>(board, king, board.occupied() & ~bit(square)) != checkers(board);
}

}  // namespace

Comparison compare(const Position& position, std::span<const Count> truth, const Divide& answer) {
  const MoveList moves(position.board);
  std::vector<Divide::Entry> entries = answer.entries;
  Comparison comparison;
  // In Chess960 "f1g1" may be a king's step or castling, so the counts help to tell them apart.
  std::vector<Move> unmatched;
  for (int index = 0; index < moves.size(); ++index) {
    const std::string own_name = formats::to_uci(position, moves[index]);
    const bool castles = is_castling(position.board, moves[index]);
    const auto entry = std::ranges::find_if(entries, [&](const Divide::Entry& candidate) {
      return candidate.count == truth[index] &&
             (candidate.move == own_name ||
              (castles && names(candidate.move, position, moves[index])));
    });
    if (entry == entries.end()) {
      unmatched.push_back(moves[index]);
    } else {
      entries.erase(entry);
    }
  }
  for (const Move move : unmatched) {
    const auto entry = std::ranges::find_if(entries, [&](const Divide::Entry& candidate) {
      return names(candidate.move, position, move);
    });
    if (entry == entries.end()) {
      comparison.missing.push_back({move, formats::to_uci(position, move)});
    } else {
      const bool sendable = formats::parse_uci(position, entry->move) == move;
      comparison.miscounted.push_back(
          {move, sendable ? entry->move : formats::to_uci(position, move)});
      entries.erase(entry);
    }
  }
  for (const Divide::Entry& entry : entries) {
    const bool legal = std::any_of(moves.begin(), moves.end(),
                                   [&](Move move) { return names(entry.move, position, move); });
    (legal ? comparison.duplicate : comparison.extra).push_back(entry.move);
  }

  Count sum = 0;
  for (const Divide::Entry& entry : answer.entries) sum = saturating_add(sum, entry.count);
  comparison.wrong_total = answer.total && *answer.total != sum;
  return comparison;
}

std::string_view suspected_rule(const Position& position, const Comparison& comparison) {
  const Board& board = position.board;
  const bool legal = !comparison.missing.empty();
  if (!legal && comparison.extra.empty()) return "duplicate";
  if (!legal && comparison.extra.front().starts_with('O')) return "castling";
  const Move move =
      legal ? comparison.missing.front().move : named_move(position, comparison.extra.front());

  const Bitboard own = board.pieces<Side::kMover>();
  const bool king = contains(board.kings() & own, move.from());
  const bool pawn = contains(board.pawns() & own, move.from());
  const int files = std::abs(file_of(move.to()) - file_of(move.from()));
  const bool along_back_rank = rank_of(move.from()) == 0 && rank_of(move.to()) == 0;
  if (king && along_back_rank && (files != 1 || contains(board.rooks() & own, move.to()))) {
    return "castling";
  }
  if (pawn && files == 1 && rank_of(move.to()) == 5 && !contains(board.occupied(), move.to())) {
    return "en_passant";
  }
  const bool promotes = pawn && rank_of(move.to()) == 7;
  if (promotes && legal) return "promotion";
  if (!king && contains(own, move.from()) && is_pinned(board, move.from())) return "pin";
  if (checkers(board) != 0) return "check_evasion";
  if (promotes) return "promotion";
  return king ? "king_move" : "piece_move";
}

}  // namespace gridmate::jobs
