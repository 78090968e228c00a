#include "host/cpu/helpmate/search.hpp"
#include <algorithm>
#include "core/mates/mate.hpp"
#include "core/rules/move_list.hpp"
#include "core/winnability/mating_net.hpp"
#include "core/winnability/quick.hpp"
#include "core/winnability/screen.hpp"
#include "host/cpu/helpmate/guide.hpp"

namespace gridmate::winnability {
namespace {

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
