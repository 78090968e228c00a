#pragma once

#include <optional>

#include "core/perft/slice.hpp"
#include "core/rules/move_list.hpp"

namespace gridmate {

/// Drops the moves after which no path can enter a slice. It is exact at the slice's own ply but
/// for the fine byte. Before that, it keeps more than it must.
class SliceFilter {
 public:
  SliceFilter() = default;

  /// `plies` lie between the children and the slice's ply.
  SliceFilter(Slice slice, int plies)
      : low_(key_of_men(slice.first)),
        high_(slice.last | kRank1),
        plies_(slice.is_whole() || (plies > 1 && plies % 2 == 1) ? -1 : plies) {}

  GM_INLINE bool keeps_all() const { return plies_ < 0; }

  /// The slice filter for all boards with the waiter's men of this one, or nothing if it keeps no
  /// move.
  std::optional<SliceFilter> for_group_of(const Board& board) const {
    if (plies_ != 1) return *this;
    const Board turned = pass(board);
    if (may_enter(turned, 0)) return SliceFilter();
    for (const Square victim : Squares(turned.pieces<Side::kMover>())) {
      if (may_enter(turned, bit(victim))) return *this;
    }
    return std::nullopt;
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
    Filter<Sink> filter{*this, board, sink,
                        keeps_all() || (plies_ == 1 && may_enter(pass(board), 0))};
    gridmate::generate_moves(board, filter);
  }

 private:
  template <class Sink>
  struct Filter {
    const SliceFilter& slice_filter;
    const Board& board;
    Sink& sink;
    bool keeps_all;

    GM_INLINE Bitboard kept(Square from, Bitboard targets) const {
      return keeps_all ? targets : slice_filter.kept(board, from, targets);
    }

    template <MoveStyle G>
    GM_INLINE void piece_moves(Square from, Bitboard targets) {
      sink.template piece_moves<G>(from, kept(from, targets));
    }

    template <int Step>
    GM_INLINE void pawn_moves(Bitboard targets) {
      if (!keeps_all) {
        for (const Square to : Squares(targets)) targets ^= bit(to) ^ kept(to - Step, bit(to));
      }
      sink.template pawn_moves<Step>(targets);
    }

    GM_INLINE void castling(Move move) {
      if (kept(move.from(), bit(move.to()))) sink.castling(move);
    }

    GM_INLINE void en_passant(Move move) {
      if (slice_filter.plies_ == 1 || kept(move.from(), bit(move.to()))) sink.en_passant(move);
    }
  };

  GM_INLINE Bitboard kept(const Board& board, Square from, Bitboard targets) const {
    const Bitboard staying = board.pieces<Side::kMover>() ^ bit(from);
    if (plies_ == 0) return targets & landings(staying);
    if (plies_ == 1) targets &= board.pieces<Side::kWaiter>();
    for (const Square to : Squares(targets)) {
      if (plies_ == 1 ? !may_enter(pass(board), bit(mirror_square(to)))
                      : !may_reach(staying | bit(to), plies_ / 2))
        targets ^= bit(to);
    }
    return targets;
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

  /// Whether the mover, less a `captured` man, could get there in one move, whatever the other
  /// side's men do.
  GM_OUTLINED bool may_enter(const Board& board, Bitboard captured) const {
    const Bitboard men = board.pieces<Side::kMover>() & ~captured;
    if (!may_reach(men, 1)) return false;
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
    if (popcount(men & fixed & ~low_) > 2 * moves) return false;
    // The highest key that is not above the slice follows high_ for as long as the moves last.
    Bitboard missing = key_of_men(high_ & ~men);
    for (; moves > 0 && missing; --moves) missing ^= bit(last_square(missing));
    if (!missing) return true;
    const Bitboard rest = up_to(missing);
    return ((high_ & ~rest) | (men & rest)) >= low_;
  }

  SliceKey low_ = 0;
  SliceKey high_ = 0;
  int plies_ = -1;  ///< negative if nothing can be ruled out
};

}  // namespace gridmate
