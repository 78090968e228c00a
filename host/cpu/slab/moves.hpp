#pragma once

// The legal moves in a slab. The mover's go to a sink, once for all boards that have them:
//
//   sink.move(from, to, piece, lanes)   `piece` is what it lands as
//   sink.en_passant(from, to, lanes)
//   sink.castling(castling, lanes)

#include "host/cpu/slab/safety.hpp"

namespace gridmate::slab {

/// `diagonally(piece)` and `straight(piece)` give the visitors of that piece's slides.
template <class Isa, class Diagonally, class Straight>
GM_INLINE void generate_slides(const Slab<Isa>& slab, Square from, Diagonally diagonally,
                               Straight straight) {
  using enum Side;
  const Men<Lanes<Isa>>& men = slab.template men<kMover>(from);
  for (const Piece piece : {Piece::kBishop, Piece::kRook, Piece::kQueen}) {
    const Lanes<Isa> lanes = (piece == Piece::kRook ? ~men.diagonal : men.diagonal) &
                             (piece == Piece::kBishop ? ~men.straight : men.straight);
    if (!lanes.any()) continue;
    if (piece != Piece::kRook)
      for_each_slide<kMover, Slide::kDiagonal>(slab, from, lanes, diagonally(piece));
    if (piece != Piece::kBishop)
      for_each_slide<kMover, Slide::kStraight>(slab, from, lanes, straight(piece));
  }
}

template <class Isa, class Sink>
void generate_moves(const Slab<Isa>& slab, Safety<Isa, Side::kMover>& safety, Sink& sink) {
  using Lanes = slab::Lanes<Isa>;
  using enum Side;
  safety.examine(~Lanes{});
  const Occupancy occupancy = slab.occupancy();

  for (const Square from : Squares(occupancy.of<kMover>().all)) {
    const auto offer = [&](Piece piece, Square to, const Lanes& lanes) {
      if (!lanes.any()) return;
      if (piece != Piece::kPawn || rank_of(to) != 7) return sink.move(from, to, piece, lanes);
      for (const Piece promoted : {Piece::kQueen, Piece::kRook, Piece::kBishop, Piece::kKnight})
        sink.move(from, to, promoted, lanes);
    };
    const auto as = [&]<MoveStyle G>(Piece piece) {
      return [&, piece](Square to, const Lanes& lanes) {
        offer(piece, to,
              lanes & safety.where_answers(to) & ~safety.template held_back<G>(from, to));
      };
    };
    const auto diagonally = [&](Piece piece) {
      return as.template operator()<MoveStyle::kDiagonal>(piece);
    };
    const auto straight = [&](Piece piece) {
      return as.template operator()<MoveStyle::kStraight>(piece);
    };

    const Men<Lanes>& men = slab.template men<kMover>(from);
    if (men.pawns.any()) {
      for_each_push<kMover>(slab, from, men.pawns, straight(Piece::kPawn));
      for_each_pawn_capture<kMover>(slab, from, men.pawns, diagonally(Piece::kPawn));
      for (const Square to : Squares(pawn_attacks<1>(from) & occupancy.en_passant)) {
        const Lanes lanes =
            safety.where_en_passant_is_safe(from, to, men.pawns & slab.en_passant(to));
        if (lanes.any()) sink.en_passant(from, to, lanes);
      }
    }
    if (men.knights.any()) {
      for_each_leap<kMover>(slab, knight_attacks(from), men.knights,
                            as.template operator()<MoveStyle::kKnight>(Piece::kKnight));
    }
    generate_slides(slab, from, diagonally, straight);
    if (men.kings.any()) {
      for_each_leap<kMover>(slab, king_attacks(from), men.kings,
                            [&](Square to, const Lanes& lanes) {
                              offer(Piece::kKing, to, safety.where_safe(to, lanes));
                            });
    }
  }
  safety.for_each_castling(~Lanes{}, [&](Square king, Square rook, const Lanes& lanes) {
    if (lanes.any()) sink.castling(Castling{king, rook}, lanes);
  });
}

/// The waiter's moves that depend on its king, after the mover's. Each is a call of
/// `count(to, lanes)`, or for en passant `count(lanes)`.
template <class Isa>
class Replies {
 public:
  using Lanes = slab::Lanes<Isa>;

  Safety<Isa, Side::kWaiter> safety;

  explicit Replies(Slab<Isa>& slab) : safety(slab), slab_(slab) {}

  /// For each slab that is loaded.
  void find_flights() {
    flights_.clear();
    for (const Square king : Squares(slab_.occupancy().template of<kWaiter>().kings))
      flights_.add(king_attacks(king), slab_.template men<kWaiter>(king).kings);
  }

  template <class Count>
  GM_INLINE void count_king_steps(const Lanes& lanes, Count count) const {
    const Bitboard dangers = safety.dangers();
    for_each_leap<kWaiter>(slab_, flights_.squares(), lanes, [&](Square to, const Lanes& free) {
      count(to, contains(dangers, to) ? safety.where_safe(to, free & flights_[to])
                                      : free & flights_[to]);
    });
  }

  /// The captures of a pawn that has just made a double step.
  template <class Count>
  GM_INLINE void count_en_passant(Square skipped, const Lanes& lanes, Count count) const {
    for_each_pawn_aimed_at<kWaiter>(slab_, skipped, [&](Square from, const Lanes& pawns) {
      if ((pawns & lanes).any())
        count(safety.where_en_passant_is_safe(from, skipped, pawns & lanes));
    });
  }

  /// The moves that capture or block a lone checker. A pinned man can do neither.
  template <class Count>
  void count_answers(Count count) const {
    for (const Square to : Squares(safety.answers.squares())) {
      const Lanes wanted = safety.answers[to] & ~safety.checked_twice;
      const auto piece = [&](Square from, const Lanes& men) {
        count(to, men & wanted & ~safety.pinned(from));
      };
      const auto pawn = [&](Square from, const Lanes& men) {
        for (int kinds = moves_of_pawn_to(to); kinds > 0; --kinds) piece(from, men);
      };
      for_each_pusher<kWaiter>(slab_, to, slab_[to].empty, pawn);
      for_each_pawn_aimed_at<kWaiter>(
          slab_, to, [&](Square from, const Lanes& men) { pawn(from, men & ~slab_[to].empty); });
      for_each_officer_aimed_at<kWaiter>(slab_, to, piece);
    }
  }

  GM_INLINE static int moves_of_pawn_to(Square to) { return rank_of(to) == 0 ? 4 : 1; }

 private:
  static constexpr Side kWaiter = Side::kWaiter;

  const Slab<Isa>& slab_;
  Marks<Isa> flights_;
};

}  // namespace gridmate::slab
