#include "host/cpu/helpmate/guide.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>

#include "core/rules/king_safety.hpp"

namespace gridmate::winnability {
namespace {

constexpr Side kLoser = Side::kMover;
constexpr Side kWinner = Side::kWaiter;

// Costs, fitted to find helpmates in few nodes.
constexpr int kPerFlight = 3;
constexpr int kPerKingStep = 4;
constexpr int kPerPawnStep = 4;
constexpr int kPerDefender = 3;
constexpr int kPerBlockerStep = 2;
constexpr int kPerLackingMaterial = 10;
constexpr int kPerFamiliarity = 2;

constexpr Bitboard kEdges = kFileA | kFileH | kRank1 | kRank8;
constexpr Bitboard kCorners = (kFileA | kFileH) & (kRank1 | kRank8);

int distance(Square a, Square b) {
  return std::max(std::abs(file_of(a) - file_of(b)), std::abs(rank_of(a) - rank_of(b)));
}

/// The steps that side `S`'s king needs to reach one of `goals`, around the pawns as they stand.
template <Side S>
int king_steps(const Board& board, Bitboard goals) {
  constexpr int kFar = 12;
  const Bitboard own = board.pawns() & board.pieces<S>();
  const Bitboard open = ~own & ~attacks_of_pawns<-kUp<S>>(board.pawns() & ~own);
  int steps = 0;
  for (Bitboard seen = bit(board.king<S>()); !(seen & goals) && steps < kFar; ++steps) {
    seen |= attacks_of_kings(seen) & open;
  }
  return steps;
}

/// The moves that the best placed pawn of side `S` needs to promote; more if its file is closed.
template <Side S>
int promotion_steps(const Board& board) {
  constexpr int kDetour = 3;
  int fewest = 8 + 2 * kDetour;
  for (const Square pawn : Squares(board.pawns() & board.pieces<S>())) {
    const Square goal = square_at(file_of(pawn), S == Side::kMover ? 7 : 0);
    const int in_the_way = popcount(between(pawn, goal) & board.pawns());
    fewest = std::min(fewest, distance(pawn, goal) + kDetour * in_the_way);
  }
  return fewest;
}

/// The squares on which the winner's men could ever give check: with bishops alone, their colours.
Bitboard checkable_squares(const Board& board) {
  const Bitboard army = board.pieces<kWinner>() & ~board.kings();
  if (army & ~board.bishops()) return kAllSquares;
  return (army & kDarkSquares ? kDarkSquares : 0) | (army & ~kDarkSquares ? ~kDarkSquares : 0);
}

int cost_of_kings(const Board& board, Bitboard targets, bool heavy) {
  const Square king = board.king<kLoser>();
  Bitboard goals = targets & (heavy ? kEdges : kCorners) & checkable_squares(board);
  if (!goals) goals = targets & kEdges ? targets & kEdges : targets;
  const Bitboard flights =
      king_attacks(king) & ~board.pieces<kLoser>() & ~king_danger(board, king, false);
  return kPerFlight * popcount(flights) + kPerKingStep * king_steps<kLoser>(board, goals) +
         kPerKingStep * king_steps<kWinner>(board, attacks_of_kings(king_attacks(king)));
}

/// Minor pieces need one of the loser's own beside its king, of a kind that cannot parry the check.
int cost_of_minor_pieces(const Board& board, Bitboard defenders) {
  const Square king = board.king<kLoser>();
  const Bitboard army = board.pieces<kWinner>() & ~board.kings();
  const Bitboard knights = army & board.knights();
  const Bitboard harmless =
      knights ? ~board.queens() : board.knights() | (board.bishops() & ~checkable_squares(board));
  const Bitboard blockers = defenders & harmless;

  int nearest = 8;
  for (const Square blocker : Squares(blockers))
    nearest = std::min(nearest, distance(blocker, king));
  int cost = kPerBlockerStep * nearest + kPerDefender * popcount(defenders & ~blockers);
  for (const Square knight : Squares(knights)) cost += std::max(distance(knight, king), 2);
  const bool self_sufficient = knights ? several(army) : checkable_squares(board) == kAllSquares;
  if (!blockers && !self_sufficient) {
    cost += kPerLackingMaterial + kPerPawnStep * promotion_steps<kLoser>(board);
  }
  return cost;
}

int cost_to_mate(const Board& board, Bitboard targets) {
  const Bitboard army = board.pieces<kWinner>();
  const Bitboard defenders = board.pieces<kLoser>() & ~board.pawns() & ~board.kings();
  const bool heavy = army & board.sliders<Slide::kStraight>();
  const int cost = cost_of_kings(board, targets, heavy);
  if (heavy) {
    return cost + kPerDefender * popcount(defenders) +
           (army & board.queens() ? 0 : kPerLackingMaterial);
  }
  if (army & board.pawns()) {
    return cost + 2 * kPerLackingMaterial + kPerPawnStep * promotion_steps<kWinner>(board);
  }
  return cost + 3 * kPerLackingMaterial + cost_of_minor_pieces(board, defenders);
}

}  // namespace

unsigned Guide::cost(const Board& board, Bitboard targets, Move last, bool winner_to_move) {
  const int left = cost_to_mate(board, targets);
  const Square arrival = winner_to_move ? last.to() : mirror_square(last.to());
  const auto man = static_cast<unsigned>(board.piece_on(arrival));
  // One feature asks for new pawn structures, the other for new squares at the same cost.
  const unsigned structure = familiarity(board.pawns(), popcount(board.occupied()));
  const unsigned placement = familiarity(left, (2 * man + winner_to_move) << 6 | arrival);
  return left + kPerFamiliarity * (structure + placement);
}

unsigned Guide::familiarity(Bitboard feature, unsigned detail) {
  std::uint16_t& count = sightings_[hash(Board{feature, detail}) & (sightings_.size() - 1)];
  if (count < std::numeric_limits<std::uint16_t>::max()) ++count;
  return std::bit_width(count);
}

}  // namespace gridmate::winnability
