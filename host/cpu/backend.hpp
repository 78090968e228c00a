#pragma once

// The rules of core/ on threads and vectors.

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>
#include "core/engines/backend.hpp"
#include "core/engines/device.hpp"
#include "core/mates/findings.hpp"
#include "core/rules/labels.hpp"
#include "core/winnability/verdict.hpp"

namespace gridmate {
class BoardEngine;
}

namespace gridmate::cpu {

/// Works on the threads that oneTBB allows. `memory` bounds the frontiers and tables of a job.
std::unique_ptr<Backend> make_backend(std::size_t memory);

std::unique_ptr<PerftEngine> make_perft_engine(std::size_t memory);
std::unique_ptr<LabelEngine> make_label_engine();

/// It works on `threads` at most, or with 0 on one for each core.
std::shared_ptr<BoardEngine> make_board_engine(int threads);

/// The memory of the CPU and the reference: up to `bytes` of the host's own.
std::unique_ptr<MemoryProbe> make_memory_probe(std::size_t bytes);

struct LaneRun;
using LanePlayer = unsigned (*)(LaneRun&);

/// One for each kind of vector that may be used here, the widest first. The last is null, for no
/// vectors: two lanes are slower than none.
const std::vector<LanePlayer>& lane_players();

/// On this thread. Also fills the positions and moves of `plies`, unless it is null.
std::vector<Replay> replay_games(const Games& games, Plies* plies,
                                 LanePlayer player = lane_players().front());

/// Some plies of a game. The arrays start at its first, and have all up to `end`.
struct PlayedPlies {
  std::uint32_t game;
  const Position* positions;
  const Move* moves;  ///< at the game's last position, any
  int first;
  int end;
};

/// Plays each game, and shows it some plies at a time, until `has_seen_enough` says so. The ply of
/// a move that cannot be played is not shown.
void watch_games(const Games& games, const std::function<bool(const PlayedPlies&)>& has_seen_enough,
                 LanePlayer player = lane_players().front());

// The quick proofs of winnability, on the calling thread.

/// Fills those `slots` of `screenings` and `verdicts`. See needs_proof() for `each_side`.
void prove(std::span<const Position> positions, std::span<const Labels> labels,
           std::span<const std::uint32_t> slots, bool each_side, std::span<Screening> screenings,
           std::span<winnability::Verdicts> verdicts);

bool is_proved_dead(const Position& position);

/// Of a game whose moves are all legal.
std::vector<Position> positions_of(Position position, std::span<const MoveToken> moves);

}  // namespace gridmate::cpu
