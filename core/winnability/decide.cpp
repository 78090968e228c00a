#include "core/winnability/decide.hpp"

#include <algorithm>

#include "core/move_list.hpp"
#include "core/winnability/mating_net.hpp"
#include "core/winnability/screen.hpp"

namespace gridmate::winnability {
namespace {

constexpr int kMaxDepth = 8;
constexpr int kMaxNodes = 64;

/// What is known of the line that leads to a board.
struct Line {
  int depth = 0;
  bool examined = false;  ///< a static proof has failed, and all moves since were reversible
  bool free = false;      ///< the board before had plenty of moves
};

/// The quick proof: every line soon ends in a lack of moves or material, or in a static proof. It
/// gives up with the first line that survives, so a position without a proof costs one line.
template <Side Winner>
bool disproves(const Board& board, Line line, int& nodes_left) {
  if (lacks_mating_material<Winner>(board)) return true;
  const bool locked = looks_locked<Winner>(board);
  const bool worth_a_try = locked || (line.depth > 0 && rammed_pawns<Winner>(board));
  if (worth_a_try && !line.examined && suits_static_proof(board)) {
    if (!mating_squares(board, Winner)) return true;
    line.examined = true;
  }

  const MoveList moves(board);
  if (moves.size() == 0) return Winner == Side::kMover || !checkers(board);
  const bool free = moves.size() >= kFreeMoves;
  if ((free && line.free && !locked) || line.depth == kMaxDepth || --nodes_left < 0) return false;
  return std::all_of(moves.begin(), moves.end(), [&](Move move) {
    const Line longer{line.depth + 1, line.examined && is_reversible(board, move), free};
    return disproves<kOpponent<Winner>>(play(board, move), longer, nodes_left);
  });
}

template <Side Winner>
Finding decide_for(const Board& board, Prospect prospect, std::uint32_t budget) {
  if (prospect == Prospect::kHasMated) return {Verdict::kCanMate};
  int nodes_left = kMaxNodes;
  if (prospect == Prospect::kHopeless ||
      (prospect == Prospect::kDoubtful && disproves<Winner>(board, {}, nodes_left))) {
    return {Verdict::kCannotMate};
  }
  return budget == 0 ? Finding{} : search_helpmate(board, Winner, budget);
}

}  // namespace

Winnability decide(const Position& position, Screening screening, std::uint32_t budget) {
  Winnability found{decide_for<Side::kMover>(position.board, screening.mover, budget),
                    decide_for<Side::kWaiter>(position.board, screening.waiter, budget)};
  if (position.turn == Color::kBlack) std::swap(found.white, found.black);
  return found;
}

}  // namespace gridmate::winnability
