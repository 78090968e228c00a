#pragma once

// What the safety of a king asks of its side, in a slab: king_safety.hpp with Lanes for bits.

#include "core/rules/movegen.hpp"
#include "host/cpu/slab/reach.hpp"

namespace gridmate::slab {

/// A set of squares for each board.
template <class Isa>
class Marks {
 public:
  GM_INLINE Bitboard squares() const { return squares_; }
  GM_INLINE const Lanes<Isa>& operator[](Square square) const { return lanes_[square]; }

  GM_INLINE void add(Bitboard squares, const Lanes<Isa>& lanes) {
    for (const Square square : Squares(squares)) lanes_[square] |= lanes;
    squares_ |= squares;
  }

  GM_INLINE void clear() {
    for (const Square square : Squares(squares_)) lanes_[square] = {};
    squares_ = 0;
  }

 private:
  Lanes<Isa> lanes_[64]{};
  Bitboard squares_ = 0;
};

template <class Isa, Side S>
class Safety {
 public:
  using Lanes = slab::Lanes<Isa>;

  Lanes checked;
  Lanes checked_twice;
  Marks<Isa> answers;  ///< the squares that capture or block a checker
  Marks<Isa> diagonal_pins;
  Marks<Isa> straight_pins;

  explicit Safety(Slab<Isa>& slab) : slab_(slab) {}

  /// Looks at the slab as it is now, on the boards of `lanes`.
  void examine(const Lanes& lanes) {
    checked = checked_twice = {};
    answers.clear();
    diagonal_pins.clear();
    straight_pins.clear();
    for (const Square king : Squares(ours().kings)) {
      const Lanes kings = lanes & slab_.template men<S>(king).kings;
      const auto leaper = [&](Square from, const Lanes& men) { check(bit(from), kings & men); };
      for_each_pawn_aimed_at<kEnemy>(slab_, king, leaper);
      for_each_knight_aimed_at<kEnemy>(slab_, king, leaper);
      trace<Slide::kDiagonal>(king, kings, diagonal_pins);
      trace<Slide::kStraight>(king, kings, straight_pins);
    }
  }

  /// The boards on which a man that lands on a square leaves no check unanswered.
  GM_INLINE Lanes where_answers(Square to) const {
    return ~checked | (answers[to] & ~checked_twice);
  }

  GM_INLINE Bitboard pin_squares() const {
    return diagonal_pins.squares() | straight_pins.squares();
  }

  GM_INLINE Lanes pinned(Square square) const {
    return diagonal_pins[square] | straight_pins[square];
  }

  /// The boards on which a pin forbids a move. See generate_pawn_moves() for why lines may mingle.
  template <MoveStyle G>
  GM_INLINE Lanes held_back(Square from, Square to) const {
    const Marks<Isa>& along = G == MoveStyle::kDiagonal ? diagonal_pins : straight_pins;
    return G == MoveStyle::kKnight ? pinned(from) : pinned(from) & ~(along[from] & along[to]);
  }

  /// Those of `lanes` on which the king would be safe on a square.
  Lanes where_safe(Square square, Lanes lanes) const {
    const auto leaper = [&](Square /*from*/, const Lanes& men) { lanes &= ~men; };
    for_each_pawn_aimed_at<kEnemy>(slab_, square, leaper);
    for_each_knight_aimed_at<kEnemy>(slab_, square, leaper);
    for (const Square king : Squares(king_attacks(square) & theirs().kings))
      leaper(king, slab_.template men<kEnemy>(king).kings);
    return lanes & ~(attacked_by<Slide::kDiagonal>(square) | attacked_by<Slide::kStraight>(square));
  }

  /// The squares that are attacked on some board, and perhaps more.
  GM_INLINE Bitboard dangers() const {
    using gridmate::detail::attacks_of_sliders;
    return attacks_of_pawns<kUp<kEnemy>>(theirs().pawns) | attacks_of_knights(theirs().knights) |
           attacks_of_kings(theirs().kings) |
           attacks_of_sliders<Slide::kDiagonal>(theirs().diagonal, shelter()) |
           attacks_of_sliders<Slide::kStraight>(theirs().straight, shelter());
  }

  /// Calls `visit(king, rook, lanes)`.
  template <class Visit>
  GM_INLINE void for_each_castling(const Lanes& lanes, Visit visit) const {
    for (const Square rook : Squares(ours().castling_rooks)) {
      for (const Square king : Squares(ours().kings & rank_squares(rank_of(rook)) & ~bit(rook))) {
        const CastlingPath path = castling_path(king, rook);
        if (path.must_be_empty & slab_.occupancy().walls) continue;
        Lanes ready = slab_.where_empty(path.must_be_empty, lanes & ~checked & ~pinned(rook)) &
                      slab_.template men<S>(king).kings &
                      slab_.template men<S>(rook).castling_rooks;
        if (!ready.any()) continue;
        for (const Square square : Squares(path.must_be_safe)) ready = where_safe(square, ready);
        visit(king, rook, ready);
      }
    }
  }

  /// Those of `lanes` on which the capture leaves the king safe.
  Lanes where_en_passant_is_safe(Square from, Square to, const Lanes& lanes) const {
    using Edit = typename Slab<Isa>::Edit;
    const Edit capturer(slab_, from);
    const Edit victim(slab_, to - 8 * kUp<S>);
    const Edit screen(slab_, to, Slab<Isa>::kScreen);
    Lanes safe{};
    for (const Square king : Squares(ours().kings))
      safe |= where_safe(king, lanes & slab_.template men<S>(king).kings);
    return safe;
  }

 private:
  static constexpr Side kEnemy = kOpponent<S>;

  GM_INLINE const Men<Bitboard>& ours() const { return slab_.occupancy().template of<S>(); }
  GM_INLINE const Men<Bitboard>& theirs() const { return slab_.occupancy().template of<kEnemy>(); }

  /// The king casts no shadow: it cannot step back along the line of a check.
  GM_INLINE Bitboard shelter() const { return slab_.occupancy().walls & ~ours().kings; }

  template <Slide Kind>
  GM_INLINE Lanes attacked_by(Square square) const {
    Lanes attacked{};
    const Bitboard sliders = theirs().template sliders<Kind>();
    for (const Square from : Squares(slider_attacks<Kind>(square, shelter()) & sliders)) {
      Lanes open = slab_.template men<kEnemy>(from).template sliders<Kind>();
      for (const Square gap : Squares(between(from, square) & slab_.occupancy().occupied()))
        open &= slab_[gap].empty | slab_.template men<S>(gap).kings;
      attacked |= open;
    }
    return attacked;
  }

  GM_INLINE void check(Bitboard its_answers, const Lanes& lanes) {
    if (!lanes.any()) return;
    checked_twice |= checked & lanes;
    checked |= lanes;
    answers.add(its_answers, lanes);
  }

  template <Slide Kind>
  GM_INLINE void trace(Square king, const Lanes& kings, Marks<Isa>& pins) {
    const Occupancy& occupancy = slab_.occupancy();
    const Bitboard seen = slider_attacks<Kind>(king, occupancy.template held_by<kEnemy>());
    for (const Square slider : Squares(seen & theirs().template sliders<Kind>())) {
      const Bitboard gap = between(king, slider);
      if (several(gap & occupancy.walls)) continue;
      Lanes open = kings & slab_.template men<kEnemy>(slider).template sliders<Kind>();
      Lanes screened{};  // by one of our men and nothing else
      for (const Square square : Squares(gap & occupancy.occupied())) {
        screened = (screened & slab_[square].empty) | (open & slab_.template men<S>(square).all);
        open &= slab_[square].empty;
      }
      check(gap | bit(slider), open);
      if (screened.any()) pins.add(gap | bit(slider), screened);
    }
  }

  Slab<Isa>& slab_;
};

}  // namespace gridmate::slab
