#include "host/reference/backend.hpp"

#include <algorithm>
#include <deque>
#include <unordered_set>

#include "host/reference/convert.hpp"

namespace gridmate::reference {
namespace {

bool has_mated(const Mailbox& board, Color player) {
  return board.turn() != player && board.checkmate();
}

/// Whether `ply` forces mate within `moves` moves, itself included.
bool forces_mate(const Mailbox& board, Ply ply, int moves) {
  const Mailbox next = board.after(ply);
  if (moves == 1) return next.checkmate();
  const std::vector<Ply> replies = next.legal_plies();
  if (replies.empty()) return next.in_check();
  return std::ranges::all_of(replies, [&](Ply reply) {
    const Mailbox later = next.after(reply);
    return std::ranges::any_of(later.legal_plies(),
                               [&](Ply again) { return forces_mate(later, again, moves - 1); });
  });
}

ForcedMate find_mate(const Mailbox& board, int max_moves) {
  std::vector<Ply> plies = board.legal_plies();
  std::ranges::sort(plies, {}, [&](Ply ply) { return precedence(to_move(ply, board.turn())); });
  for (int moves = 1; moves <= max_moves; ++moves) {
    for (const Ply ply : plies) {
      if (forces_mate(board, ply, moves)) return {moves, to_move(ply, board.turn())};
    }
  }
  return {};
}

template <class Predicate>
int count_men(const Mailbox& board, Predicate holds) {
  return static_cast<int>(std::ranges::count_if(kCells, [&](Cell cell) {
    return !board[cell].empty() && board[cell].kind != Kind::kKing && holds(board[cell], cell);
  }));
}

/// The cases of 6.9 that material alone decides.
bool lacks_material(const Mailbox& board, Color player) {
  const int own = count_men(board, [&](Man man, Cell) { return man.color == player; });
  const auto own_of = [&](Kind kind) {
    return count_men(board, [&](Man man, Cell) { return man == Man{kind, player}; });
  };
  if (own == 0) return true;
  if (own == 1 && own_of(Kind::kKnight) == 1) {
    return count_men(board, [](Man man, Cell) { return man.kind != Kind::kQueen; }) == 1;
  }
  const auto none_can_block = [&](bool dark) {
    return 0 == count_men(board, [&](Man man, Cell cell) {
             return man.kind == Kind::kPawn || man.kind == Kind::kKnight ||
                    (man.kind == Kind::kBishop && cell.dark() != dark);
           });
  };
  return own == own_of(Kind::kBishop) && (none_can_block(true) || none_can_block(false));
}

bool looks_locked(const Mailbox& board, Color player) {
  int rams = 0;
  int unopposed = 0;
  for (const Cell cell : kCells) {
    if (board[cell] != Man{Kind::kPawn, player}) continue;
    const Cell step{0, forward(player)};
    Cell ahead = cell + step;
    while (ahead.on_board() && board[ahead] != Man{Kind::kPawn, other(player)})
      ahead = ahead + step;
    unopposed += !ahead.on_board();
    rams += ahead == cell + step;
  }
  const int breachers = count_men(
      board, [](Man man, Cell) { return man.kind != Kind::kPawn && man.kind != Kind::kBishop; });
  return unopposed <= 1 && rams >= (breachers > 0 ? kRamsOfAWall : 1);
}

MatingChance chance_of(const Mailbox& board, Color player) {
  if (has_mated(board, player)) return MatingChance::kHasMated;
  const std::vector<Ply> plies = board.legal_plies();
  MatingChance chance = MatingChance::kHopeless;
  if (lacks_material(board, player)) return chance;
  for (const Ply ply : plies) {
    const Mailbox next = board.after(ply);
    const auto replies = std::ssize(next.legal_plies());
    if (replies == 0 ? !has_mated(next, player) : lacks_material(next, player)) continue;
    const bool free =
        std::ssize(plies) >= kFreeMoves || (board.in_check() && !board.is_capture(ply));
    if (free && replies >= kFreeMoves && !looks_locked(board, player)) return MatingChance::kOpen;
    chance = MatingChance::kDoubtful;
  }
  return chance;
}

class ReferenceSearchEngine final : public SearchEngine {
 public:
  std::vector<ForcedMate> find_mates(std::span<const Position> positions, int max_moves,
                                     const SearchProgress& on_progress) override {
    std::vector<ForcedMate> mates;
    for (const Position& position : positions) {
      mates.push_back(find_mate(to_mailbox(position), max_moves));
      on_progress(1);
    }
    return mates;
  }
};

}  // namespace

std::unique_ptr<SearchEngine> make_search_engine() {
  return std::make_unique<ReferenceSearchEngine>();
}

Screening screen(const Position& position) {
  const Mailbox board = to_mailbox(position);
  return {chance_of(board, board.turn()), chance_of(board, other(board.turn()))};
}

bool is_helpmate(const Position& start, std::span<const Move> line, Color winner) {
  Mailbox board = to_mailbox(start);
  for (const Move move : line) {
    const Ply ply = to_ply(move, board.turn());
    if (std::ranges::count(board.legal_plies(), ply) == 0) return false;
    board = board.after(ply);
  }
  return has_mated(board, winner);
}

bool finds_helpmate(const Position& start, Color winner, std::size_t budget) {
  const auto hash_of = [](const Mailbox& board) { return hash(to_board(board)); };
  std::deque<Mailbox> waiting{to_mailbox(start)};
  std::unordered_set<Mailbox, decltype(hash_of)> seen{waiting.front()};
  for (; !waiting.empty(); waiting.pop_front()) {
    const Mailbox& board = waiting.front();
    if (has_mated(board, winner)) return true;
    if (seen.size() >= budget) continue;
    for (const Ply ply : board.legal_plies()) {
      if (const Mailbox next = board.after(ply); seen.insert(next).second) waiting.push_back(next);
    }
  }
  return false;
}

}  // namespace gridmate::reference
