#pragma once

#include <span>

#include "core/move_list.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/lanes.hpp"

namespace gridmate::cpu {

/// play() for each move. There must be room for kLanes more.
GM_INLINE std::span<const Board> play_all(const Board& board, const MoveList& moves, Board* room) {
#ifdef __x86_64__
  if (uses_avx2()) {
    play_all_avx2(board, moves.begin(), moves.size(), room);
    return {room, static_cast<std::size_t>(moves.size())};
  }
#endif
  for (int i = 0; i < moves.size(); ++i) room[i] = play(board, moves[i]);
  return {room, static_cast<std::size_t>(moves.size())};
}

}  // namespace gridmate::cpu
