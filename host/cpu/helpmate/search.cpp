#include "host/cpu/helpmate/search.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>

#include "core/board/move.hpp"
#include "core/mates/mate.hpp"
#include "core/rules/king_safety.hpp"
#include "core/rules/move_list.hpp"
#include "core/winnability/mating_net.hpp"
#include "core/winnability/quick.hpp"
#include "core/winnability/screen.hpp"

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

/// Orders the search for a helpmate. It only guesses, and no verdict rests on it.
///
/// A board costs what seems left to do before the mate, plus more the more often its like has been
/// seen. The second part leads out of the dead ends of the first.
class Guide {
 public:
  /// `board` has the loser as its mover, and `targets` are where that king might be mated. `last`
  /// is the move that led there.
  unsigned cost(const Board& board, Bitboard targets, Move last, bool winner_to_move) {
    const int left = cost_to_mate(board, targets);
    const Square arrival = winner_to_move ? last.to() : mirror_square(last.to());
    const auto man = static_cast<unsigned>(board.piece_on(arrival));
    // One feature asks for new pawn structures, the other for new squares at the same cost.
    const unsigned structure = familiarity(board.pawns(), popcount(board.occupied()));
    const unsigned placement = familiarity(left, (2 * man + winner_to_move) << 6 | arrival);
    return left + kPerFamiliarity * (structure + placement);
  }

 private:
  /// Notes a sighting, and returns the logarithm of their number.
  unsigned familiarity(Bitboard feature, unsigned detail) {
    std::uint16_t& count = sightings_[hash(Board{feature, detail}) & (sightings_.size() - 1)];
    if (count < std::numeric_limits<std::uint16_t>::max()) ++count;
    return std::bit_width(count);
  }

  std::vector<std::uint16_t> sightings_ = std::vector<std::uint16_t>(1 << 16);
};

using Index = std::uint32_t;

constexpr std::uint32_t kStepsBetweenPulses = 1024;

struct Node {
  Board board;
  Bitboard targets;  ///< the last mating_squares() on the way here, as the loser sees them
  Index parent;
  Move move;  ///< from the parent
  bool winner_to_move;
  bool examined;  ///< a static proof has failed, and all moves since were reversible
};

/// The nodes that have been met, each once.
class NodeSet {
 public:
  Index size() const { return static_cast<Index>(nodes_.size()); }
  const Node& operator[](Index index) const { return nodes_[index]; }

  bool insert(const Node& node) {
    Index& slot = slot_of(node);
    if (slot != kEmpty) return false;
    slot = size();
    nodes_.push_back(node);
    if (2 * nodes_.size() > slots_.size()) {
      slots_.assign(4 * slots_.size(), kEmpty);
      for (Index index = 0; index < size(); ++index) slot_of(nodes_[index]) = index;
    }
    return true;
  }

 private:
  static constexpr Index kEmpty = ~Index{0};

  Index& slot_of(const Node& node) {
    for (std::size_t probe = hash(node.board);; ++probe) {
      Index& slot = slots_[probe & (slots_.size() - 1)];
      if (slot == kEmpty) return slot;
      const Node& held = nodes_[slot];
      if (held.board == node.board && held.winner_to_move == node.winner_to_move) return slot;
    }
  }

  std::vector<Node> nodes_;
  std::vector<Index> slots_ = std::vector<Index>(1024, kEmpty);
};

/// A priority queue for small costs. The newest of equals leaves first, so the search dives.
class BucketQueue {
 public:
  bool empty() const { return size_ == 0; }

  void push(Index index, std::size_t cost) {
    if (cost >= buckets_.size()) buckets_.resize(cost + 1);
    buckets_[cost].push_back(index);
    cheapest_ = std::min(cheapest_, cost);
    ++size_;
  }

  Index pop() {
    while (buckets_[cheapest_].empty()) ++cheapest_;
    const Index index = buckets_[cheapest_].back();
    buckets_[cheapest_].pop_back();
    --size_;
    return index;
  }

 private:
  std::vector<std::vector<Index>> buckets_;
  std::size_t cheapest_ = 0;
  std::size_t size_ = 0;
};

bool is_goal(const Node& node) { return !node.winner_to_move && is_checkmate(node.board); }

/// Tries a static proof, unless that would repeat a failed one.
bool is_ruled_out(Node& node) {
  if (node.examined || !suits_static_proof(node.board)) return false;
  node.examined = true;
  FutureBounds bounds;
  node.targets = node.winner_to_move ? mirror(mating_squares(node.board, Side::kMover, bounds))
                                     : mating_squares(node.board, Side::kWaiter, bounds);
  return node.targets == 0;
}

class Search {
 public:
  Finding run(const Node& root, std::uint32_t budget, const Pulse& pulse) {
    if (is_goal(root)) return {Verdict::kCanMate};
    add(root);
    for (std::uint32_t step = 1; !queue_.empty(); ++step) {
      if (step % kStepsBetweenPulses == 0) pulse();
      const Index index = queue_.pop();
      Node node = nodes_[index];
      if (is_ruled_out(node)) continue;
      if (nodes_.size() >= budget) return {Verdict::kUnknown};
      for (const Move move : MoveList(node.board)) {
        const Node child{.board = play(node.board, move),
                         .targets = node.targets,
                         .parent = index,
                         .move = move,
                         .winner_to_move = !node.winner_to_move,
                         .examined = node.examined && is_reversible(node.board, move)};
        if (is_goal(child)) return {Verdict::kCanMate, line_to(child)};
        add(child);
      }
    }
    return {Verdict::kCannotMate};
  }

 private:
  void add(const Node& node) {
    const Board losers_view = node.winner_to_move ? pass(node.board) : node.board;
    if (lacks_mating_material<Side::kWaiter>(losers_view) || !nodes_.insert(node)) return;
    queue_.push(nodes_.size() - 1,
                guide_.cost(losers_view, node.targets, node.move, node.winner_to_move));
  }

  std::vector<Move> line_to(Node node) const {
    std::vector<Move> line;
    for (; node.move != kNullMove; node = nodes_[node.parent]) line.push_back(node.move);
    std::ranges::reverse(line);
    return line;
  }

  NodeSet nodes_;
  BucketQueue queue_;
  Guide guide_;
};

}  // namespace

Finding search_helpmate(const Board& root, Side winner, std::uint32_t budget, const Pulse& pulse) {
  return Search().run({root, kAllSquares, 0, kNullMove, winner == Side::kMover, false}, budget,
                      pulse);
}

Winnability decide(const Position& position, std::uint32_t budget, const Pulse& pulse) {
  QuickProof proof;
  const Verdicts quick = quick_verdicts(position, screen(position.board), true, proof);
  const auto finding = [&](Color winner) {
    if (quick.of(winner) != Verdict::kUnknown || budget == 0) return Finding{quick.of(winner)};
    const Side side = winner == position.turn ? Side::kMover : Side::kWaiter;
    return search_helpmate(position.board, side, budget, pulse);
  };
  return {finding(Color::kWhite), finding(Color::kBlack)};
}

}  // namespace gridmate::winnability
