#pragma once

#include "core/perft/options.hpp"
#include "host/cpu/slab/moves.hpp"
#include "host/cpu/slab/sum.hpp"

namespace gridmate::slab {

/// classify_move() for all moves of a slab.
template <class Isa>
class Classifier {
 public:
  using Lanes = slab::Lanes<Isa>;

  explicit Classifier(Slab<Isa>& slab) : slab_(slab), safety_(slab), replies_(slab) {}

  /// Classifies the moves of the first `boards` of the slab as it is loaded.
  void count(Statistics<std::uint64_t>* counts, std::size_t boards) {
    for (auto& sum : sums_) sum.assign({});
    replies_.find_flights();
    generate_moves(slab_, safety_, *this);
    for (int statistic = 0; statistic < kStatisticCount; ++statistic) {
      std::uint64_t numbers[kBoards];
      sums_[statistic].write(numbers, boards);
      for (std::size_t board = 0; board < boards; ++board)
        counts[board][statistic] = numbers[board];
    }
  }

  // As a sink of the mover's moves.

  __attribute__((noinline)) void move(Square from, Square to, Piece piece, const Lanes& lanes) {
    sums_[kCaptures].add(lanes & ~slab_[to].empty);
    if (rank_of(to) == 7)
      sums_[kPromotions].add(lanes & slab_.template men<Side::kMover>(from).pawns);
    const Edit lift(slab_, from);
    land(to, piece, lanes, piece == Piece::kPawn && to - from == 16);
  }

  void en_passant(Square from, Square to, const Lanes& lanes) {
    sums_[kCaptures].add(lanes);
    sums_[kEnPassant].add(lanes);
    const Edit lift(slab_, from);
    const Edit capture(slab_, to - 8);
    land(to, Piece::kPawn, lanes);
  }

  void castling(Castling castling, const Lanes& lanes) {
    sums_[kCastles].add(lanes);
    const Edit king(slab_, castling.king_from);
    const Edit rook(slab_, castling.rook_from);
    const Edit landing(slab_, castling.king_to(), Piece::kKing);
    land(castling.rook_to(), Piece::kRook, lanes);
  }

 private:
  using Edit = typename Slab<Isa>::Edit;

  void land(Square to, Piece piece, const Lanes& lanes, bool double_step = false) {
    sums_[kNodes].add(lanes);
    const Edit landing(slab_, to, piece);
    auto& safety = replies_.safety;
    safety.examine(lanes);
    if (!safety.checked.any()) return;
    sums_[kChecks].add(safety.checked);
    sums_[kDoubleChecks].add(safety.checked_twice);
    sums_[kDiscoveredChecks].add(safety.checked & ~safety.checked_twice & ~safety.answers[to]);

    Lanes mated = safety.checked;
    const auto escape = [&](const Lanes& ones) { mated &= ~ones; };
    replies_.count_king_steps(safety.checked, escape);
    if (mated.any()) replies_.count_answers(escape);
    if (double_step) replies_.count_en_passant(to - 8, safety.checked, escape);
    sums_[kCheckmates].add(mated);
  }

  Slab<Isa>& slab_;
  Safety<Isa, Side::kMover> safety_;
  Replies<Isa> replies_;
  Sum<Isa, 10> sums_[kStatisticCount];
};

}  // namespace gridmate::slab
