#include "host/cpu/backend.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/rules/replay.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/lanes/game_lanes.hpp"
#include "host/cpu/lanes/label_all.hpp"

namespace gridmate::cpu {
namespace {

/// The positions of the game in one lane.
class LaneTrail {
 public:
  LaneTrail(LanePly* plies, std::size_t lane, const Position& start)
      : plies_(plies), lane_(lane), start_(start) {}

  Position operator[](int ply) const {
    const auto& [straight, diagonal, special, mover] = plies_[ply].board;
    const unsigned half_moves = ply + static_cast<unsigned>(start_.turn);
    return without_idle_en_passant(
        Position{{straight[lane_], diagonal[lane_], special[lane_], mover[lane_]},
                 start_.fullmove_number + half_moves / 2,
                 static_cast<std::uint16_t>(plies_[ply].clock[lane_]),
                 static_cast<Color>(half_moves % 2),
                 start_.chess960});
  }

  void set(int ply, const Position& position) const {
    auto& [straight, diagonal, special, mover] = plies_[ply].board;
    straight[lane_] = position.board.straight;
    diagonal[lane_] = position.board.diagonal;
    special[lane_] = position.board.special;
    mover[lane_] = position.board.mover;
    if (const int file = position.idle_en_passant) mover[lane_] |= bit(square_at(file - 1, 5));
    plies_[ply].clock[lane_] = position.halfmove_clock;
  }

 private:
  LanePly* plies_;
  std::size_t lane_;
  const Position& start_;
};

/// Up to kGameLanes games, the longest first.
class GameGroup {
 public:
  GameGroup(const Games& games, std::span<const std::uint32_t> members, LanePly* room, Plies* plies)
      : games_(games), members_(members), plies_(plies), run_{.plies = room} {
    room[0] = {};
    for (std::size_t lane = 0; lane < members.size(); ++lane) {
      const Position& start = games.starts[members[lane]];
      trail(lane).set(0, start);
      run_.black_starts[lane] = static_cast<std::uint64_t>(start.turn);
      run_.live |= 1U << lane;
      LanePly* ply = room;
      for (const MoveToken token : games.moves(members[lane]))
        ply++->token[lane] = std::bit_cast<std::uint32_t>(token);
      courses_[lane].plies = static_cast<int>(ply - room);
    }
  }

  void play(LanePlayer player, std::vector<Replay>& replays) {
    for (std::size_t lane = members_.size(); lane-- > 0; run_.live &= ~(1U << lane)) {
      while (run_.ply < courses_[lane].plies) {
        run_.end = courses_[lane].plies;
        for (const int stuck : Squares(player(run_))) play_alone(stuck, run_.ply - 1);
      }
    }
    std::array<Position, kGameLanes> lasts;
    std::array<Labels, kGameLanes> labels;
    for (std::size_t lane = 0; lane < members_.size(); ++lane)
      lasts[lane] = trail(lane)[courses_[lane].plies];
    const auto occurred = [&](std::size_t lane) {
      return occurrences(trail(lane), courses_[lane].plies);
    };
    label_all(std::span(lasts).first(members_.size()), occurred, labels.data());
    for (std::size_t lane = 0; lane < members_.size(); ++lane) {
      GameHistory& course = courses_[lane];
      course.clocks = static_cast<unsigned>(run_.plies[course.plies].clocks_so_far[lane]);
      replays[members_[lane]] = conclude(trail(lane), course, labels[lane]);
      if (plies_ != nullptr) keep_plies(lane);
    }
  }

 private:
  LaneTrail trail(std::size_t lane) const {
    return {run_.plies, lane, games_.starts[members_[lane]]};
  }

  void play_alone(std::size_t lane, int ply) {
    const Position position = trail(lane)[ply];
    const Resolution resolved = resolve(position, games_.moves(members_[lane])[ply]);
    if (!courses_[lane].goes_on_with(resolved, ply)) {
      run_.live &= ~(1U << lane);
      return;
    }
    trail(lane).set(ply + 1, gridmate::play(position, resolved.move));
    if (plies_ != nullptr) plies_->moves[games_.first_ply(members_[lane]) + ply] = resolved.move;
  }

  void keep_plies(std::size_t lane) const {
    const std::size_t first = games_.first_ply(members_[lane]);
    const std::span<const MoveToken> tokens = games_.moves(members_[lane]);
    for (int ply = 0; ply <= courses_[lane].plies; ++ply) {
      const Position& position = plies_->positions[first + ply] = trail(lane)[ply];
      const Bitboard origin = run_.plies[ply].origin[lane];
      if (ply == courses_[lane].plies || !origin) continue;
      plies_->moves[first + ply] = {first_square(origin), position.oriented(tokens[ply].to),
                                    tokens[ply].promotion};
    }
  }

  const Games& games_;
  std::span<const std::uint32_t> members_;
  Plies* plies_;
  LaneRun run_;
  std::array<GameHistory, kGameLanes> courses_;
};

std::vector<Replay> replay_one_by_one(const Games& games, Plies* plies) {
  std::vector<Replay> replays(games.size());
  std::vector<Position> scratch;
  for (std::size_t game = 0; game < games.size(); ++game) {
    const std::span<const MoveToken> tokens = games.moves(game);
    const std::size_t first = games.first_ply(game);
    if (!plies && scratch.size() <= tokens.size()) scratch.resize(tokens.size() + 1);
    replays[game] = replay(games.starts[game], tokens.data(), static_cast<int>(tokens.size()),
                           plies ? &plies->positions[first] : scratch.data(),
                           plies ? &plies->moves[first] : nullptr);
  }
  return replays;
}

}  // namespace

const std::vector<LanePlayer>& lane_players() {
  static const std::vector<LanePlayer> players = [] {
    std::vector<LanePlayer> usable;
#ifdef __x86_64__
    if (uses_avx512()) usable.push_back(play_on_avx512);
    if (uses_avx2()) usable.push_back(play_on_avx2);
#endif
    usable.push_back(nullptr);
    return usable;
  }();
  return players;
}

std::vector<Replay> replay_games(const Games& games, Plies* plies, LanePlayer player) {
  if (player == nullptr || games.size() == 0) return replay_one_by_one(games, plies);
  std::vector<Replay> replays(games.size());
  // Games that are about as long keep their lanes busy to the end.
  std::vector<std::uint32_t> order(games.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](std::uint32_t game) { return games.length(game); });
  thread_local std::vector<LanePly> room;
  if (const std::size_t longest = games.length(order.front()); room.size() <= longest)
    room.resize(longest + 1);

  for (std::size_t first = 0; first < order.size(); first += kGameLanes) {
    const auto members =
        std::span(order).subspan(first, std::min(kGameLanes, order.size() - first));
    dispatch([&] { GameGroup(games, members, room.data(), plies).play(player, replays); });
  }
  return replays;
}

}  // namespace gridmate::cpu
