#pragma once

#include <optional>

#include "core/perft/slice.hpp"
#include "core/rules/move_list.hpp"

namespace gridmate {

/// Drops the moves after which no path can enter a slice. At the slice's own ply it is exact for
/// quiet moves, but for the fine byte. Before that, it keeps more than it must.
///
/// A slice is usually `keyed` by the waiter's men at its ply, which have just moved: then it is
/// exact for captures too. The mover's men have moved a ply earlier, and may have lost one since.
class SliceFilter {
 public:
  SliceFilter() = default;

  /// `plies` lie between the children and the slice's ply.
  SliceFilter(Slice slice, int plies, Side keyed = Side::kWaiter)
      : low_(key_of_men(slice.first)),
        high_(slice.last | kRank1),
        late_losses_(keyed == Side::kMover ? 1 : 0),
        plies_(plies - late_losses_) {
    if (slice.is_whole() || plies < 0 || (plies_ > 1 && plies_ % 2 == 1)) plies_ = kOutOfSight;
  }

  GM_INLINE bool keeps_all() const { return plies_ == kOutOfSight && targets_ == kAllSquares; }

  GM_INLINE bool may_keep_quiet_moves() const { return targets_ == kAllSquares; }

  /// A quicker filter for all boards with the waiter's men of this one, or nothing if it keeps no
  /// move.
  std::optional<SliceFilter> for_group_of(const Board& board) const {
    if (!keyed_side_waits()) return *this;
    SliceFilter of_group;
    of_group.targets_ = open_targets(board);
    return of_group.targets_ ? std::optional(of_group) : std::nullopt;
  }

  GM_INLINE MoveList moves(const Board& board) const {
    MoveList list;
    if (keeps_all()) {
      MoveLister lister{list};
      gridmate::generate_moves(board, lister);
    } else {
      MoveVisitor<MoveList> visitor{list, list};
      generate_moves(board, visitor);
    }
    return list;
  }

  /// Like gridmate::generate_moves().
  template <class Sink>
  GM_INLINE void generate_moves(const Board& board, Sink& sink) const {
    const bool keeps_quiet_moves = plies_ == 1 && may_enter(pass(board), 0);
    Filter<Sink> filter{*this,
                        board,
                        sink,
                        plies_ == -1 ? last_targets(board) : targets_,
                        plies_ >= 0 && !keeps_quiet_moves,
                        plies_ == 0 && late_losses_ > 0 ? exposed_squares(board) : 0};
    gridmate::generate_moves(board, filter);
  }

 private:
  static constexpr int kOutOfSight = -2;

  template <class Sink>
  struct Filter {
    const SliceFilter& slice_filter;
    const Board& board;
    Sink& sink;
    Bitboard open;  ///< the targets that may be kept
    bool looks_closer;
    Bitboard exposed;

    GM_INLINE Bitboard kept(Square from, Bitboard targets) const {
      return looks_closer ? slice_filter.kept(board, from, targets, exposed) : targets & open;
    }

    template <MoveStyle G>
    GM_INLINE void piece_moves(Square from, Bitboard targets) {
      sink.template piece_moves<G>(from, kept(from, targets));
    }

    template <int Step>
    GM_INLINE void pawn_moves(Bitboard targets) {
      if (looks_closer) {
        for (const Square to : Squares(targets)) targets ^= bit(to) ^ kept(to - Step, bit(to));
      }
      sink.template pawn_moves<Step>(targets & open);
    }

    GM_INLINE void castling(Move move) {
      if (kept(move.from(), bit(move.to()))) sink.castling(move);
    }

    /// Its victim does not stand on its target, so a filter that asks about victims lets it pass.
    GM_INLINE void en_passant(Move move) {
      if (!looks_closer || slice_filter.keyed_side_waits() || exposed ||
          kept(move.from(), bit(move.to())))
        sink.en_passant(move);
    }
  };

  GM_INLINE bool keyed_side_waits() const { return plies_ == -1 || plies_ == 1; }

  /// While the keyed side waits, a move matters only by its victim.
  Bitboard open_targets(const Board& board) const {
    if (plies_ == -1) return last_targets(board);
    return may_enter(pass(board), 0) ? kAllSquares : kept(board, 0, kAllSquares);
  }

  /// The targets of a last move that may leave the waiter's key in the slice.
  GM_INLINE Bitboard last_targets(const Board& board) const {
    const Bitboard men = key_of_men(mirror(board.pieces<Side::kWaiter>()));
    return is_inside(men) ? kAllSquares : mirror(departures(men));
  }

  GM_INLINE Bitboard kept(const Board& board, Square from, Bitboard targets,
                          Bitboard exposed = 0) const {
    const Bitboard staying = board.pieces<Side::kMover>() ^ bit(from);
    if (plies_ == 0) return targets & last_landings(staying, exposed);
    if (plies_ == 1) targets &= board.pieces<Side::kWaiter>();
    for (const Square to : Squares(targets)) {
      const bool may_arrive = plies_ == 1 ? may_enter(pass(board), bit(mirror_square(to)))
                                          : may_reach(staying | bit(to), plies_ / 2);
      if (!may_arrive) targets ^= bit(to);
    }
    return targets;
  }

  GM_INLINE bool is_inside(Bitboard men) const {
    return key_of_men(men) >= low_ && key_of_men(men) <= high_;
  }

  /// Every square whose bit is at most `number`, which is not 0.
  GM_INLINE static Bitboard up_to(SliceKey number) {
    return kAllSquares >> (63 - last_square(number));
  }

  /// Where one more man would bring the key into the slice.
  GM_INLINE Bitboard landings(Bitboard men) const {
    const SliceKey key = key_of_men(men);
    if (key > high_) return 0;
    return up_to(high_ - key) & ~(key < low_ ? up_to(low_ - key - 1) : 0);
  }

  /// The same, if one man on an `exposed` square may then be lost.
  GM_INLINE Bitboard last_landings(Bitboard men, Bitboard exposed) const {
    Bitboard squares = landings(men) | (is_inside(men) ? exposed : 0);
    for (const Square victim : Squares(key_of_men(men & exposed)))
      squares |= landings(men ^ bit(victim));
    return squares;
  }

  /// The squares on which the waiter may capture after any move but en passant.
  GM_INLINE static Bitboard exposed_squares(const Board& board) {
    using detail::attacks_of_sliders;
    const Bitboard men = board.pieces<Side::kWaiter>();
    const Bitboard pawns = board.pawns() & men;
    return attacks_of_pawns<-1>(pawns) | attacks_of_pawns<0>(pawns & rank_squares(3)) |
           attacks_of_knights(board.knights() & men) | attacks_of_kings(board.kings() & men) |
           attacks_of_sliders<Slide::kDiagonal>(board.sliders<Slide::kDiagonal>() & men, men) |
           attacks_of_sliders<Slide::kStraight>(board.sliders<Slide::kStraight>() & men, men);
  }

  /// The men whose loss would leave the key in the slice.
  GM_INLINE Bitboard departures(Bitboard men) const {
    const SliceKey key = key_of_men(men);
    if (key <= low_) return 0;
    return key & up_to(key - low_) & ~(key > high_ ? up_to((key - high_ - 1) | 1) : 0);
  }

  /// Whether the mover, less a `captured` man, could get there with one move and its late loss,
  /// whatever the other side's men do.
  GM_OUTLINED bool may_enter(const Board& board, Bitboard captured) const {
    const Bitboard men = board.pieces<Side::kMover>() & ~captured;
    if (!may_reach(men, 1)) return false;
    if (late_losses_ > 0 && (is_inside(men) || departures(men)))
      return true;  // the man that moves is lost
    // A man is lost after the move. To lose it before only frees the way.
    for (Bitboard left = late_losses_ > 0 ? key_of_men(men) : 0;; left = without_first(left)) {
      if (may_step_inside(board, men & ~(left & -left))) return true;
      if (!left) return false;
    }
  }

  GM_INLINE bool may_step_inside(const Board& board, Bitboard men) const {
    if (landings(men) & kRank1 & board.castling_rooks() & men) return true;
    for (const Square from : Squares(men)) {
      const Bitboard wanted = landings(men ^ bit(from)) & ~men;
      if (wanted && (wanted & steps(board, from, men))) return true;
    }
    return false;
  }

  GM_INLINE static Bitboard steps(const Board& board, Square from, Bitboard men) {
    if (contains(board.pawns(), from))
      return pawn_attacks<1>(from) | bit(from) << 8 | (bit(from) & rank_squares(1)) << 16;
    if (contains(board.knights(), from)) return knight_attacks(from);
    if (contains(board.kings(), from)) return king_attacks(from);
    return (contains(board.diagonal, from) ? bishop_attacks(from, men) : 0) |
           (contains(board.straight, from) ? rook_attacks(from, men) : 0);
  }

  /// Whether some key of the slice needs at most `moves` more squares than `men` have, and lacks at
  /// most two of theirs a move: one is left, and one is captured.
  GM_INLINE bool may_reach(Bitboard men, int moves) const {
    const Bitboard fixed = ~up_to(low_ ^ high_);
    if (popcount(men & fixed & ~low_) > 2 * moves + late_losses_) return false;
    // The highest key that is not above the slice follows high_ for as long as the moves last.
    Bitboard missing = key_of_men(high_ & ~men);
    for (; moves > 0 && missing; --moves) missing ^= bit(last_square(missing));
    if (!missing) return true;
    const Bitboard rest = up_to(missing);
    return ((high_ & ~rest) | (men & rest)) >= low_;
  }

  SliceKey low_ = 0;
  SliceKey high_ = 0;
  Bitboard targets_ = kAllSquares;  ///< fewer in the filter of a group
  int late_losses_ = 0;             ///< the men that the keyed side may lose after its last move
  int plies_ = kOutOfSight;         ///< from the children to that move; -1 if it has been made
};

}  // namespace gridmate
