#pragma once

// A warp scans a game. Its lanes go through the tags together, 32 bytes at a look. Then each reads
// a piece of the moves, with the grammar that the host has.

#include "core/plain/record.hpp"
#include "cuda/runtime.cuh"

namespace gridmate::cuda::stream {

/// For a scanner that all lanes of a warp run on the same text, which 32 readable bytes follow.
struct Warpwise : plain::Bytewise {
  template <char... Wanted>
  __device__ __forceinline__ static const char* find(const char* at, const char* limit) {
    for (; at < limit; at += kWarpSize) {
      const unsigned found =
          __ballot_sync(kAllLanes, plain::is_one_of<Wanted...>(at[lane_index()]));
      if (found) return at + __ffs(found) - 1;
    }
    return at;
  }
};

/// What is open at the start of this lane's share.
__device__ __forceinline__ plain::Nesting nesting_before(std::string_view share) {
  const unsigned earlier = (1U << lane_index()) - 1;
  const char brace = plain::last_brace(share);
  // Of two sets of lanes, the one with the latest is the larger number.
  const bool in_comment = (__ballot_sync(kAllLanes, brace == '{') & earlier) >
                          (__ballot_sync(kAllLanes, brace == '}') & earlier);
  plain::Nesting after{in_comment};
  for (const char c : share) after.pass(c);
  return {in_comment, warp_sum_before(after.depth)};
}

/// Moves each piece's plies up against those before it. Returns how many there are in all.
__device__ __forceinline__ int join_pieces(const plain::ScannedPiece& own, plain::MoveStore store) {
  const int begin = warp_sum_before(static_cast<int>(own.plies));
  const int plies = __shfl_sync(kAllLanes, begin + own.plies, kWarpSize - 1);
  for (int first = 0; first < plies; first += kWarpSize) {
    const int ply = min(first + lane_index(), plies - 1);
    const int slot = ply + __shfl_sync(kAllLanes, own.slot - begin, lane_with(ply, begin));
    __syncwarp();  // a slot is written by one lane, read by another, and then reused by a third
    const MoveToken token = store.tokens[slot];
    const Annotation annotation = store.annotations ? store.annotations[slot] : Annotation{};
    __syncwarp();
    store.tokens[ply] = token;
    if (store.annotations) store.annotations[ply] = annotation;
  }
  return plies;
}

/// Says whether they are plain. The whole warp must make this call.
__device__ __forceinline__ bool scan_moves(std::string_view moves, bool is_row,
                                           plain::MoveStore store, plain::PlainGame& game) {
  const int lane = lane_index();
  const std::string_view share = plain::share_of(moves, lane, kWarpSize);
  const plain::Nesting open = nesting_before(share);
  const char* const cut = lane == 0 ? moves.data() : plain::find_cut(moves, share, open);

  const unsigned cutters = __ballot_sync(kAllLanes, cut != nullptr);
  const unsigned later = cutters & ~1U << lane;
  const auto offset = static_cast<unsigned>(cut ? cut - moves.data() : 0);
  const unsigned next = __shfl_sync(kAllLanes, offset, later ? __ffs(later) - 1 : 0);
  plain::ScannedPiece own;
  if (cut)
    own = plain::scan_piece(moves, cut, later ? moves.data() + next : end_of(moves), is_row, store);
  if (!__all_sync(kAllLanes, own.is_plain)) return false;

  const int result =
      __shfl_sync(kAllLanes, own.result ? static_cast<int>(*own.result) : -1, 31 - __clz(cutters));
  if (result >= 0) game.statement.movetext_result = std::optional(static_cast<Result>(result));
  game.plies = join_pieces(own, store);
  return game.plies < kMaxPlies;
}

}  // namespace gridmate::cuda::stream
