#pragma once

// Counts the replies to several moves at once, a move to each lane of a vector register.
//
// All sliders move together, one direction at a time. In one direction no two pieces reach the same
// square, so a set's size counts its moves. Castling and en passant are left to movegen.hpp. `Isa`
// supplies:
//
//   Set                    a vector of Bitboards, with the operators of one
//   mirror(set)            as for one Bitboard
//   bits_in_bytes(set)     the population count of each byte
//   sum_bytes(set)         the sum of each lane's bytes
//   lanes_with_any(set)    a bit for each lane that is not empty

#include "core/rules/movegen.hpp"
#include "host/cpu/lanes/lane_sets.hpp"

namespace gridmate {

template <class Isa>
class LaneCounter {
 public:
  using Set = typename Isa::Set;

  /// `moves` are as for move_piece().
  GM_INLINE static void count_replies(const Planes<Set>& boards, Set moves, std::uint64_t* counts) {
    const Planes<Set> next = move_piece(boards, moves);
    LaneCounter({Isa::mirror(next.straight), Isa::mirror(next.diagonal), Isa::mirror(next.special),
                 Isa::mirror(next.mover)})
        .finish(counts);
  }

  /// Counts the boards' own moves. Returns a bit for each lane whose mover is in check.
  GM_INLINE static unsigned count_moves(const Planes<Set>& boards, std::uint64_t* counts) {
    const LaneCounter counter(boards);
    counter.finish(counts);
    return Isa::lanes_with_any(counter.checkers_);
  }

 private:
  GM_INLINE explicit LaneCounter(const Planes<Set>& boards)
      : board_(boards),
        own_(board_.template pieces<Side::kMover>()),
        enemies_(board_.template pieces<Side::kWaiter>()),
        empty_(~board_.occupied()),
        king_(board_.kings() & own_) {
    const Set diagonal = board_.template sliders<Slide::kDiagonal>();
    const Set straight = board_.template sliders<Slide::kStraight>();
    const Set knights = board_.knights();
    const Set enemy_pawns = board_.pawns() & enemies_;

    const Set steps = attacks_of_kings(king_) & ~own_;
    danger_ = attacks_of_pawns<-1>(enemy_pawns) | attacks_of_kings(board_.kings() & enemies_);
    checkers_ = attacks_of_pawns<1>(king_) & enemy_pawns;
    if (any(knights & enemies_)) {
      danger_ |= attacks_of_knights(knights & enemies_);
      checkers_ |= attacks_of_knights(king_) & knights & enemies_;
    }

    Set on_file{};
    Set on_rank{};
    Set on_rising{};
    Set on_falling{};
    if (any(straight & enemies_)) {
      on_file = trace_line<0, 1>(straight & enemies_);
      on_rank = trace_line<1, 0>(straight & enemies_);
    }
    if (any(diagonal & enemies_)) {
      on_rising = trace_line<1, 1>(diagonal & enemies_);
      on_falling = trace_line<-1, 1>(diagonal & enemies_);
    }
    const Set free = own_ & ~(on_file | on_rank | on_rising | on_falling);
    const Set one_check = where_empty(checkers_ & (checkers_ - 1));
    allowed_ = ~own_ & (where_empty(checkers_) | (one_check & (checkers_ | check_gaps_)));
    castling_rooks_ = board_.castling_rooks() & free & where_empty(checkers_);

    // A pinned piece may still move along the line of its pin.
    add(steps & ~danger_);
    add_pawn_moves(free | on_file, free | on_falling, free | on_rising);
    if (any(knights & free)) add_knight_moves(knights & free);
    if (any(straight & own_)) {
      add_slides<0, 1>(straight & (free | on_file));
      add_slides<1, 0>(straight & (free | on_rank));
    }
    if (any(diagonal & own_)) {
      add_slides<1, 1>(diagonal & (free | on_rising));
      add_slides<-1, 1>(diagonal & (free | on_falling));
    }
  }

  GM_INLINE static bool any(Set set) { return Isa::lanes_with_any(set) != 0; }

  template <int Files, int Ranks>
  GM_INLINE Set slide(Set sliders) const {
    return slide_over<Files, Ranks>(empty_, sliders);
  }

  /// Notes the attacks and checks of enemy sliders along a line, and returns what they pin on it.
  template <int Files, int Ranks>
  GM_INLINE Set trace_line(Set sliders) {
    const Set forth = slide<Files, Ranks>(sliders);
    const Set king_forth = slide<Files, Ranks>(king_);
    const Set back = slide<-Files, -Ranks>(sliders);
    const Set king_back = slide<-Files, -Ranks>(king_);
    const Set between = (forth & king_back) | (back & king_forth);
    // The king casts no shadow: it cannot step back along the line of a check.
    danger_ |=
        forth | back | shift<Files, Ranks>(forth & king_) | shift<-Files, -Ranks>(back & king_);
    checkers_ |= (king_forth | king_back) & sliders;
    check_gaps_ |= between & empty_;
    return between & own_;
  }

  /// At most 24 sets are added, so no byte overflows.
  GM_INLINE void add(Set targets) { byte_counts_ += Isa::bits_in_bytes(targets); }

  template <int Files, int Ranks>
  GM_INLINE void add_slides(Set sliders) {
    add(slide<Files, Ranks>(sliders) & allowed_);
    add(slide<-Files, -Ranks>(sliders) & allowed_);
  }

  GM_INLINE void add_knight_moves(Set knights) {
    add_leaps<1, 2>(knights);
    add_leaps<-1, 2>(knights);
    add_leaps<2, 1>(knights);
    add_leaps<-2, 1>(knights);
  }

  template <int Files, int Ranks>
  GM_INLINE void add_leaps(Set knights) {
    const Set across = shift<Files, 0>(knights);
    add(shift<0, Ranks>(across) & allowed_);
    add(shift<0, -Ranks>(across) & allowed_);
  }

  GM_INLINE void add_pawn_moves(Set may_push, Set may_go_west, Set may_go_east) {
    const Set pawns = board_.pawns();
    const Set single = shift<0, 1>(pawns & may_push) & empty_;
    const Set twice = shift<0, 1>(single & rank_squares(2)) & empty_;
    const Set west = shift<-1, 1>(pawns & may_go_west) & enemies_;
    const Set ahead_or_west = (single | twice | west) & allowed_;
    const Set east = shift<1, 1>(pawns & may_go_east) & enemies_ & allowed_;
    byte_counts_ = byte_counts_ + with_promotions(ahead_or_west) + with_promotions(east);
  }

  GM_INLINE static Set with_promotions(Set targets) {
    const Set counts = Isa::bits_in_bytes(targets);
    const Set promotions = counts & kRank8;
    return counts + promotions + (promotions << 1);
  }

  GM_INLINE void finish(std::uint64_t* counts) const {
    const Set sums = Isa::sum_bytes(byte_counts_);
    __builtin_memcpy(counts, &sums, sizeof sums);

    // A rook cannot castle across the piece beside it, which spares most lanes a closer look.
    const Set reachable = attacks_of_pawns<0>(empty_ | king_);
    for (const int lane : Squares(Isa::lanes_with_any(castling_rooks_ & reachable))) {
      const Square king = first_square(king_[lane]);
      for (const Square rook : Squares(castling_rooks_[lane])) {
        counts[lane] += may_castle(king, rook, ~empty_[lane], danger_[lane]);
      }
    }
    const Set en_passant = attacks_of_pawns<1>(board_.pawns() & own_) & board_.en_passant();
    for (const int lane : Squares(Isa::lanes_with_any(en_passant))) {
      const Board board{board_.straight[lane], board_.diagonal[lane], board_.special[lane],
                        board_.mover[lane]};
      counts[lane] += popcount(en_passant_capturers(board));
    }
  }

  Planes<Set> board_;
  Set own_;
  Set enemies_;
  Set empty_;
  Set king_;
  Set danger_;
  Set checkers_;
  Set check_gaps_{};
  Set allowed_;
  Set castling_rooks_;
  Set byte_counts_{};
};

}  // namespace gridmate
