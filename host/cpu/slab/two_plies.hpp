#pragma once

// Perft 2 of a slab. The waiter's men other than its king have so many moves if pins and checks are
// ignored: its mobility. That is counted once, and corrected for each square that a move changes.
// For statistics, so are the captures among those moves.

#include "host/cpu/slab/moves.hpp"
#include "host/cpu/slab/statistics.hpp"
#include "host/cpu/slab/sum.hpp"

namespace gridmate::slab {

template <class Isa>
class TwoPlies {
 public:
  using Lanes = slab::Lanes<Isa>;

  explicit TwoPlies(Slab<Isa>& slab)
      : slab_(slab), safety_(slab), replies_(slab), classifier_(slab, replies_) {}

  // These count the boards that the slab was loaded with.

  void count(const Board* /*boards*/, std::size_t size, std::uint64_t* counts) {
    classified_ = 0;
    count_nodes();
    Readout<Isa, 20> nodes{&total_.moves};
    for (std::size_t board = 0; board < size; ++board) counts[board] = nodes.of(board);
  }

  void count(const Board* boards, std::size_t size, Statistics<std::uint64_t>* counts) {
    classified_ = kAllSquares;
    total_.captures.assign({});
    mobility_.captures.assign({});
    classifier_.start(boards, size, counts);
    count_nodes();
    classifier_.finish(total_.moves, total_.captures);
  }

  // As a sink of the mover's moves.

  __attribute__((noinline)) void move(Square from, Square to, Piece piece, const Lanes& lanes) {
    const Edit lift(slab_, from);
    if (lifted_ != from) {
      start_afresh();
      vacate(from);
      lifted_ = from;
    }
    land({from, to, piece}, to, piece, lanes, piece == Piece::kPawn && to - from == 16);
  }

  __attribute__((noinline)) void en_passant(Square from, Square to, const Lanes& lanes) {
    start_afresh();
    const Edit lift(slab_, from);
    vacate(from);
    const Edit capture(slab_, to - 8);
    occupy(capture, ~Lanes{}, after_lift_);
    vacate(to - 8);
    land({from, to}, to, Piece::kPawn, lanes);
  }

  __attribute__((noinline)) void castling(Castling castling, const Lanes& lanes) {
    start_afresh();
    const Edit king(slab_, castling.king_from);
    vacate(castling.king_from);
    const Edit rook(slab_, castling.rook_from);
    vacate(castling.rook_from);
    const Edit landing(slab_, castling.king_to(), Piece::kKing);
    occupy(landing, ~Lanes{}, after_lift_);
    settle(after_lift_);
    land({castling.king_from, castling.rook_from}, castling.rook_to(), Piece::kRook, lanes);
  }

 private:
  using Cell = typename Slab<Isa>::Cell;
  using Edit = typename Slab<Isa>::Edit;
  static constexpr Side kWaiter = Side::kWaiter;

  template <class Number>
  struct Tally {
    Number moves;
    Number captures;
  };

  using Mobility = Tally<Sum<Isa, 10>>;
  using Total = Tally<Sum<Isa, 20>>;
  static_assert(kMaxMoves < 1 << 10);

  /// A Sum that takes what is added off, and adds what is taken off.
  struct Undoing {
    Sum<Isa, 10>& sum;
    GM_INLINE void add(const Lanes& ones) { sum.subtract(ones); }
    GM_INLINE void subtract(const Lanes& ones) { sum.add(ones); }
  };

  GM_INLINE bool may_capture_on(Square to) const {
    return contains(classified_ & slab_.occupancy().template of<Side::kMover>().all, to);
  }

  template <class Number>
  GM_INLINE void add_move(Tally<Number>& tally, Square to, const Lanes& ones) const {
    tally.moves.add(ones);
    if (may_capture_on(to)) tally.captures.add(ones & slab_.template men<Side::kMover>(to).all);
  }

  template <class Number>
  GM_INLINE void subtract_move(Tally<Number>& tally, Square to, const Lanes& ones) const {
    tally.moves.subtract(ones);
    if (may_capture_on(to))
      tally.captures.subtract(ones & slab_.template men<Side::kMover>(to).all);
  }

  void settle(Mobility& mobility) const {
    mobility.moves.settle();
    if (classified_) mobility.captures.settle();
  }

  GM_INLINE const Men<Bitboard>& waiters() const {
    return slab_.occupancy().template of<kWaiter>();
  }

  __attribute__((noinline)) void count_nodes() {
    total_.moves.assign({});
    mobility_.moves.assign({});
    for (const Square from : Squares(waiters().all)) {
      for_each_move_from(
          from, slab_[from], slab_.occupancy(), ~Lanes{},
          [&]<MoveStyle>(Square to, const Lanes& lanes) { add_move(mobility_, to, lanes); });
    }
    settle(mobility_);
    replies_.find_flights();
    lifted_ = -1;
    generate_moves(slab_, safety_, *this);
  }

  void start_afresh() {
    after_lift_.moves.assign(mobility_.moves);
    if (classified_) after_lift_.captures.assign(mobility_.captures);
    lifted_ = -1;
  }

  /// The last step of a move.
  void land(Move move, Square to, Piece piece, const Lanes& lanes, bool double_step = false) {
    const Edit landing(slab_, to, piece);
    auto& safety = replies_.safety;
    safety.examine(lanes);
    const auto count = [&](Square target, const Lanes& ones) { add_move(total_, target, ones); };
    const auto count_special = [&](const Lanes& ones) { total_.moves.add(ones); };
    replies_.count_king_steps(lanes, count);
    replies_.count_answers(count);
    if (double_step) replies_.count_en_passant(to - 8, lanes, count_special);
    if (classified_) classifier_.add_replies(move, lanes, double_step);

    const Lanes calm = lanes & ~safety.checked;
    if (!calm.any()) return;
    total_.moves.add(after_lift_.moves, calm);
    if (classified_) total_.captures.add(after_lift_.captures, calm);
    occupy(landing, calm, total_);
    safety.for_each_castling(calm, [&](Square, Square, const Lanes& ones) { count_special(ones); });
    for (const Square from : Squares(safety.pin_squares() & waiters().all)) {
      const Lanes pinned = calm & safety.pinned(from) & slab_.template men<kWaiter>(from).all;
      if (!pinned.any()) continue;
      for_each_move_from(from, slab_[from], slab_.occupancy(), pinned,
                         [&]<MoveStyle G>(Square target, const Lanes& ones) {
                           subtract_move(total_, target,
                                         ones & safety.template held_back<G>(from, target));
                         });
    }
  }

  /// Corrects the mobility for a square that the mover's man has left.
  void vacate(Square square) {
    Tally<Undoing> sum{{after_lift_.moves}, {after_lift_.captures}};
    occupy(square, slab_[square], slab_.occupancy(), ~Lanes{}, sum);
    settle(after_lift_);
  }

  template <class Numbers>
  GM_INLINE void occupy(const Edit& edit, const Lanes& lanes, Numbers& sum) {
    occupy(edit.square(), edit.cell_before(), edit.occupancy_before(), lanes, sum);
  }

  /// Corrects the mobility for a man of the mover that comes to a square, as it was `before`.
  template <class Numbers>
  void occupy(Square square, const Cell& before, const Occupancy& occupancy, const Lanes& lanes,
              Numbers& sum) {
    const Lanes empty = lanes & before.empty;
    const Lanes taken = lanes & before.template of<kWaiter>().all;
    const bool captures = contains(occupancy.of<kWaiter>().all, square);
    const auto lose = [&](Square to, const Lanes& ones) { subtract_move(sum, to, ones); };
    const int kinds = Replies<Isa>::moves_of_pawn_to(square);

    // A slider that passed through loses the same squares as one that is taken here.
    const auto cut_lines = [&]<Slide Kind>() {
      const Bitboard sliders = occupancy.of<kWaiter>().template sliders<Kind>();
      const Lanes here = lanes & before.template of<kWaiter>().template sliders<Kind>();
      const auto cut = [&](Ray behind, Ray ahead) {
        if (!(sliders & (behind.squares | bit(square)))) return;
        const Lanes arriving = slider_along<kWaiter, Kind>(slab_, square, behind);
        if (captures) sum.moves.add(arriving & taken);
        if (classified_) sum.captures.add(arriving & (empty | taken));
        slide_along<kWaiter>(slab_, square, ahead, (arriving & empty) | here, lose);
      };
      for_each_line<Kind>(square, occupancy.walls, [&](Ray up, Ray down) {
        cut(up, down);
        cut(down, up);
      });
    };
    cut_lines.template operator()<Slide::kDiagonal>();
    cut_lines.template operator()<Slide::kStraight>();

    for_each_pawn_aimed_at<kWaiter>(slab_, square, [&](Square /*from*/, const Lanes& pawns) {
      for (int kind = 0; kind < kinds; ++kind) {
        sum.moves.add(pawns & lanes);
        if (classified_) sum.captures.add(pawns & lanes);
      }
    });
    for_each_pusher<kWaiter>(slab_, square, empty, [&](Square from, const Lanes& pawns) {
      for (int kind = 0; kind < kinds; ++kind) sum.moves.subtract(pawns);
      if (rank_of(square) == 5) sum.moves.subtract(pawns & slab_[from - 16].empty);
    });
    if (!captures && !classified_) return;
    for_each_knight_aimed_at<kWaiter>(slab_, square, [&](Square /*from*/, const Lanes& knights) {
      if (captures) sum.moves.add(knights & taken);
      if (classified_) sum.captures.add(knights & (empty | taken));
    });
    if (!captures) return;
    for_each_step_from(square, before, occupancy, lanes,
                       [&]<MoveStyle>(Square to, const Lanes& ones) { lose(to, ones); });
  }

  /// The moves that a waiter's pawn or knight adds to the mobility, as `visit<MoveStyle>(to,
  /// lanes)`.
  template <class Visit>
  GM_INLINE void for_each_step_from(Square from, const Cell& cell, const Occupancy& occupancy,
                                    const Lanes& lanes, Visit visit) const {
    const Men<Lanes>& men = cell.template of<kWaiter>();
    if (contains(occupancy.of<kWaiter>().knights, from)) {
      for_each_leap<kWaiter>(slab_, knight_attacks(from), lanes & men.knights,
                             in_style<MoveStyle::kKnight>(visit));
    }
    if (!contains(occupancy.of<kWaiter>().pawns, from)) return;
    for (int kinds = Replies<Isa>::moves_of_pawn_to(from - 8); kinds > 0; --kinds) {
      for_each_push<kWaiter>(slab_, from, lanes & men.pawns, in_style<MoveStyle::kStraight>(visit));
      for_each_pawn_capture<kWaiter>(slab_, from, lanes & men.pawns,
                                     in_style<MoveStyle::kDiagonal>(visit));
    }
  }

  template <class Visit>
  void for_each_move_from(Square from, const Cell& cell, const Occupancy& occupancy,
                          const Lanes& lanes, Visit visit) const {
    const Men<Lanes>& men = cell.template of<kWaiter>();
    for_each_step_from(from, cell, occupancy, lanes, visit);
    if (contains(waiters().diagonal, from)) {
      for_each_slide<kWaiter, Slide::kDiagonal>(slab_, from, lanes & men.diagonal,
                                                in_style<MoveStyle::kDiagonal>(visit));
    }
    if (contains(waiters().straight, from)) {
      for_each_slide<kWaiter, Slide::kStraight>(slab_, from, lanes & men.straight,
                                                in_style<MoveStyle::kStraight>(visit));
    }
  }

  template <MoveStyle G, class Visit>
  GM_INLINE static auto in_style(Visit& visit) {
    return [&visit](Square to, const Lanes& lanes) { visit.template operator()<G>(to, lanes); };
  }

  Slab<Isa>& slab_;
  Safety<Isa, Side::kMover> safety_;
  Replies<Isa> replies_;
  Classifier<Isa> classifier_;
  Bitboard classified_ = 0;  ///< all squares for statistics, and else none
  Mobility mobility_;
  Mobility after_lift_;  ///< of the man that is being moved
  Square lifted_ = -1;
  Total total_;
};

}  // namespace gridmate::slab
