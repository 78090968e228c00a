#pragma once

// The statistics of the waiter's replies, after each move of a slab. Checks are counted
// backwards, from the few squares where a reply would give one. A board on which a check may be
// mate, or of a rare kind, is looked at on its own.

#include "host/cpu/slab/mates.hpp"
#include "host/cpu/slab/moves.hpp"
#include "host/cpu/slab/slabs.hpp"
#include "host/cpu/slab/sum.hpp"

namespace gridmate::slab {

template <class Isa>
class Classifier {
 public:
  using Lanes = slab::Lanes<Isa>;

  Classifier(const Slab<Isa>& slab, const Replies<Isa>& replies)
      : slab_(slab), replies_(replies), safety_(replies.safety), screen_(slab) {}

  /// The boards are those that the slab was loaded with.
  void start(const Board* boards, std::size_t size, Statistics<std::uint64_t>* counts) {
    boards_ = boards;
    size_ = size;
    counts_ = counts;
    for (std::size_t board = 0; board < size; ++board) counts[board] = {};
    for (Sum<Isa, 20>* sum : {&en_passant_, &castles_, &promotions_, &checks_}) sum->assign({});
  }

  /// The move has been made on the slab, and the waiter's safety examined. Its promotion is what
  /// the man has landed as, whether or not it was a pawn.
  __attribute__((noinline)) void add_replies(Move move, const Lanes& lanes, bool double_step) {
    rare_ = may_be_mated_ = {};
    for (const Square king : Squares(movers().kings)) {
      const Lanes kings = lanes & slab_.template men<kMover>(king).kings;
      if (!kings.any()) continue;
      rare_ |= screen_.examine(king, kings);
      if (double_step) add_en_passant(king, move.to(), kings);
      add_castlings(king, kings);
      add_promotions(king, kings);
      add_direct_checks(king, kings & ~rare_);
    }
    add_one_by_one(move, rare_, kChecks);
    add_one_by_one(move, may_be_mated_, kCheckmates);
  }

  /// Completes the counts. These `captures` lack en passant.
  void finish(Sum<Isa, 20>& nodes, Sum<Isa, 20>& captures) {
    Readout<Isa, 20> common{&nodes, &captures, &checks_};
    Readout<Isa, 20> special{&en_passant_, &castles_, &promotions_};
    for (std::size_t board = 0; board < size_; ++board) {
      Statistics<std::uint64_t>& counts = counts_[board];
      counts[kNodes] = common.of(board, 0);
      counts[kEnPassant] = special.of(board, 0);
      counts[kCaptures] = common.of(board, 1) + counts[kEnPassant];
      counts[kCastles] = special.of(board, 1);
      counts[kPromotions] = special.of(board, 2);
      counts[kChecks] += common.of(board, 2);
    }
  }

 private:
  static constexpr Side kMover = Side::kMover;
  static constexpr Side kWaiter = Side::kWaiter;

  GM_INLINE const Men<Bitboard>& movers() const { return slab_.occupancy().template of<kMover>(); }
  GM_INLINE const Men<Bitboard>& waiters() const {
    return slab_.occupancy().template of<kWaiter>();
  }

  /// Those of `lanes` on which a man other than the king may land on a square.
  GM_INLINE Lanes where_open(Square to, const Lanes& lanes) const {
    return lanes & ~slab_.template men<kWaiter>(to).all & safety_.where_answers(to);
  }

  template <MoveStyle G>
  GM_INLINE Lanes unless_pinned(Square from, Square to, const Lanes& lanes) const {
    if (!contains(safety_.pin_squares(), from)) return lanes;
    return lanes & ~safety_.template held_back<G>(from, to);
  }

  // These visit the boards of `lanes` on which such a man can go to a square, once for each man.

  template <class Visit>
  GM_INLINE void for_each_knight(Square to, const Lanes& lanes, Visit visit) const {
    for_each_knight_aimed_at<kWaiter>(slab_, to, [&](Square from, const Lanes& men) {
      visit(unless_pinned<MoveStyle::kKnight>(from, to, lanes & men));
    });
  }

  template <class Visit>
  GM_INLINE void for_each_pawn(Square to, const Lanes& lanes, Visit visit) const {
    for_each_pusher<kWaiter>(slab_, to, lanes & slab_[to].empty,
                             [&](Square from, const Lanes& men) {
                               visit(unless_pinned<MoveStyle::kStraight>(from, to, men));
                             });
    for_each_pawn_aimed_at<kWaiter>(slab_, to, [&](Square from, const Lanes& men) {
      visit(unless_pinned<MoveStyle::kDiagonal>(from, to, lanes & men & ~slab_[to].empty));
    });
  }

  /// The sliders that come along a line of one `Kind`, and can `Also` slide in that way.
  template <Slide Kind, Slide Also, class Visit>
  GM_INLINE void for_each_slider(Square to, const Lanes& lanes, Visit visit) const {
    constexpr MoveStyle kStyle =
        Kind == Slide::kDiagonal ? MoveStyle::kDiagonal : MoveStyle::kStraight;
    const Bitboard sliders =
        waiters().template sliders<Kind>() & waiters().template sliders<Also>();
    for_each_ray_to<Kind>(to, slab_.occupancy().walls, sliders, [&](int step, Square last) {
      Lanes found{};
      Lanes open = lanes;
      for (Square from = to + step;; from += step) {
        const Men<Lanes>& men = slab_.template men<kWaiter>(from);
        found |= unless_pinned<kStyle>(
            from, to, open & men.template sliders<Kind>() & men.template sliders<Also>());
        if (from == last) break;
        open &= slab_[from].empty;
      }
      visit(found);
    });
  }

  /// Those of `lanes` on which a queen would see the king from `to`, were some squares `left`.
  GM_INLINE Lanes where_in_sight(Square king, Square to, Bitboard left, const Lanes& lanes) const {
    const Bitboard lines =
        slider_rays<Slide::kDiagonal>(king) | slider_rays<Slide::kStraight>(king);
    return contains(lines, to) ? slab_.where_empty(between(king, to) & ~left, lanes) : Lanes{};
  }

  void add_en_passant(Square king, Square victim, const Lanes& lanes) {
    replies_.count_en_passant(victim - 8, lanes, [&](const Lanes& ones) {
      en_passant_.add(ones);
      rare_ |= contains(pawn_attacks<1>(king), victim - 8)
                   ? ones
                   : where_in_sight(king, victim, waiters().pawns, ones);
    });
  }

  void add_castlings(Square king, const Lanes& lanes) {
    safety_.for_each_castling(lanes, [&](Square from, Square rook, const Lanes& ones) {
      castles_.add(ones);
      rare_ |=
          rank_of(king) == 7 ? ones : where_in_sight(king, Castling{from, rook}.rook_to(), 0, ones);
    });
  }

  void add_promotions(Square king, const Lanes& lanes) {
    const Bitboard pawns = waiters().pawns & rank_squares(1);
    for (const Square to : Squares(shift<0, -1>(pawns) | attacks_of_pawns<-1>(pawns))) {
      for_each_pawn(to, where_open(to, lanes), [&](const Lanes& ones) {
        for (int kind = 0; kind < 4; ++kind) promotions_.add(ones);
        rare_ |= contains(knight_attacks(king), to) ? ones : where_in_sight(king, to, pawns, ones);
      });
    }
  }

  /// `for_each_man(lanes, visit)` visits the men that would check from `to`.
  template <class ForEachMan>
  GM_INLINE void add_checks(Square to, Piece piece, const Lanes& lanes, ForEachMan for_each_man) {
    const Lanes open = where_open(to, lanes);
    if (!open.any()) return;
    Lanes checked{};
    for_each_man(open, [&](const Lanes& ones) {
      checks_.add(ones);
      checked |= ones;
    });
    if (checked.any()) may_be_mated_ |= screen_.where_mate_is_possible(to, piece, checked);
  }

  void add_direct_checks(Square king, const Lanes& lanes) {
    for (const Square to : Squares(pawn_attacks<1>(king))) {
      add_checks(to, Piece::kPawn, lanes,
                 [&](const Lanes& open, auto visit) { for_each_pawn(to, open, visit); });
    }
    for (const Square to : Squares(knight_attacks(king))) {
      add_checks(to, Piece::kKnight, lanes,
                 [&](const Lanes& open, auto visit) { for_each_knight(to, open, visit); });
    }
    add_sliding_checks<Slide::kDiagonal>(king, lanes);
    add_sliding_checks<Slide::kStraight>(king, lanes);
  }

  template <Slide Kind>
  void add_sliding_checks(Square king, const Lanes& lanes) {
    const Bitboard walls = slab_.occupancy().walls;
    const Bitboard sliders = waiters().template sliders<Kind>();
    for (const Square to : Squares(slider_attacks<Kind>(king, walls))) {
      if (!((bishop_attacks(to, walls) | rook_attacks(to, walls)) & sliders)) continue;
      add_checks(to, Piece::kQueen, slab_.where_empty(between(king, to), lanes),
                 [&](const Lanes& open, auto visit) {
                   for_each_slider<Slide::kDiagonal, Kind>(to, open, visit);
                   for_each_slider<Slide::kStraight, Kind>(to, open, visit);
                 });
    }
  }

  /// Adds the statistics from `first` on.
  void add_one_by_one(Move move, const Lanes& lanes, int first) {
    if (!lanes.any()) return;
    lanes.for_each_board([&](std::size_t board) {
      if (board >= size_) return;
      const bool promotes =
          rank_of(move.to()) == 7 && contains(boards_[board].pawns(), move.from());
      const Statistics<std::uint64_t> replies =
          cpu::classify_replies(boards_[board], promotes ? move : Move(move.from(), move.to()));
      for (int statistic = first; statistic < kStatisticCount; ++statistic)
        counts_[board][statistic] += replies[statistic];
    });
  }

  const Slab<Isa>& slab_;
  const Replies<Isa>& replies_;
  const Safety<Isa, kWaiter>& safety_;
  MateScreen<Isa> screen_;
  Sum<Isa, 20> en_passant_;
  Sum<Isa, 20> castles_;
  Sum<Isa, 20> promotions_;
  Sum<Isa, 20> checks_;
  Lanes rare_;  ///< the boards where a reply may check other than by a man that plainly moves
  Lanes may_be_mated_;
  const Board* boards_ = nullptr;
  std::size_t size_ = 0;
  Statistics<std::uint64_t>* counts_ = nullptr;
};

}  // namespace gridmate::slab
