#ifdef __x86_64__

#include <immintrin.h>

#include "host/cpu/lanes/game_lanes.hpp"
#include "host/cpu/lanes/lane_count.hpp"
#include "host/cpu/lanes/lanes.hpp"

namespace gridmate::cpu {
namespace {

struct Avx2 {
  using Set = Bitboard __attribute__((vector_size(32)));

  GM_INLINE static Planes<Set> load(const Board* boards, const SharpMove* moves) {
    const auto halves = [&](int lane, int half) {  // of this lane's board, and the next but one
      const auto address = [&](int at) {
        return reinterpret_cast<const __m128i*>(&boards[moves[at].board]) + half;
      };
      return _mm256_loadu2_m128i(address(lane + 2), address(lane));
    };
    return {Set(_mm256_unpacklo_epi64(halves(0, 0), halves(1, 0))),
            Set(_mm256_unpackhi_epi64(halves(0, 0), halves(1, 0))),
            Set(_mm256_unpacklo_epi64(halves(0, 1), halves(1, 1))),
            Set(_mm256_unpackhi_epi64(halves(0, 1), halves(1, 1)))};
  }

  GM_INLINE static void store(const Planes<Set>& planes, Board* boards) {
    const auto pair = [](Set a, Set b, int lane) {  // in this lane and the next but one
      return lane == 0 ? _mm256_unpacklo_epi64(__m256i(a), __m256i(b))
                       : _mm256_unpackhi_epi64(__m256i(a), __m256i(b));
    };
    for (int lane = 0; lane < 2; ++lane) {
      const __m256i front = pair(planes.straight, planes.diagonal, lane);
      const __m256i back = pair(planes.special, planes.mover, lane);
      auto* const out = reinterpret_cast<__m256i*>(boards + lane);
      _mm256_storeu_si256(out, _mm256_permute2x128_si256(front, back, 0x20));
      _mm256_storeu_si256(out + 2, _mm256_permute2x128_si256(front, back, 0x31));
    }
  }

  GM_INLINE static Set load_moves(const Move* moves) {
    return Set(_mm256_cvtepu16_epi64(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(moves))));
  }

  GM_INLINE static Set load_moves(const SharpMove* moves) {
    return widened(reinterpret_cast<const std::uint32_t*>(moves)) >> 16;
  }

  GM_INLINE static Set widened(const std::uint32_t* words) {
    return Set(_mm256_cvtepu32_epi64(_mm_loadu_si128(reinterpret_cast<const __m128i*>(words))));
  }

  GM_INLINE static Set mirror(Set set) {
    const Set reversed = {0x0001020304050607, 0x08090a0b0c0d0e0f, 0x0001020304050607,
                          0x08090a0b0c0d0e0f};
    return Set(_mm256_shuffle_epi8(__m256i(set), __m256i(reversed)));
  }

  GM_INLINE static Set bits_in_bytes(Set set) {
    const __m256i table =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    constexpr Bitboard kLowNibbles = 0x0f0f0f0f0f0f0f0f;
    return Set(_mm256_shuffle_epi8(table, __m256i(set & kLowNibbles))) +
           Set(_mm256_shuffle_epi8(table, __m256i((set >> 4) & kLowNibbles)));
  }

  GM_INLINE static Set sum_bytes(Set set) { return Set(_mm256_sad_epu8(__m256i(set), __m256i{})); }
  GM_INLINE static Set square_of(Set set) { return sum_bytes(bits_in_bytes(set - 1)); }
  GM_INLINE static unsigned lanes_with_any(Set set) {
    return _mm256_movemask_pd(__m256d(set == 0)) ^ 15;
  }
};

}  // namespace

void count_replies_avx2(const Board* boards, const SharpMove* moves, std::size_t size,
                        std::uint64_t* counts) {
  for (std::size_t i = 0; i < size; i += kLanes) {
    LaneCounter<Avx2>::count_replies(Avx2::load(boards, moves + i), Avx2::load_moves(moves + i),
                                     counts + i);
  }
}

void play_all_avx2(const Board& board, const Move* moves, std::size_t size, Board* children) {
  static_assert(kMaxMoves % kLanes == 0);
  using Set = Avx2::Set;
  const Planes<Set> boards{Set{} + board.straight, Set{} + board.diagonal, Set{} + board.special,
                           Set{} + board.mover};
  const Bitboard may_pass = attacks_of_pawns<-1>(board.pawns() & ~board.mover);
  for (std::size_t first = 0; first < size; first += kLanes) {
    const Set bits = Avx2::load_moves(moves + first);
    Planes<Set> next = move_piece(boards, bits);
    next.mover &= next.occupied() | may_pass;
    Avx2::store({Avx2::mirror(next.straight), Avx2::mirror(next.diagonal),
                 Avx2::mirror(next.special), Avx2::mirror(next.mover)},
                children + first);
    const Set castles = bit_at(boards.pieces<Side::kMover>(), (bits >> 6) & 63);
    for (const int lane : Squares(Avx2::lanes_with_any(castles | next.en_passant()))) {
      if (first + lane < size) children[first + lane] = play(board, moves[first + lane]);
    }
  }
}

unsigned play_on_avx2(LaneRun& run) { return play_on<Avx2>(run); }

unsigned count_moves_avx2(const Position* positions, std::uint64_t* counts) {
  const auto plane = [positions](Bitboard Board::*which) {
    return Avx2::Set{positions[0].board.*which, positions[1].board.*which,
                     positions[2].board.*which, positions[3].board.*which};
  };
  return LaneCounter<Avx2>::count_moves({plane(&Board::straight), plane(&Board::diagonal),
                                         plane(&Board::special), plane(&Board::mover)},
                                        counts);
}

}  // namespace gridmate::cpu

#endif
