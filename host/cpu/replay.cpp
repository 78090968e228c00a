#include "host/cpu/backend.hpp"

#include <algorithm>
#include <cstring>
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
    mover[lane_] = with_idle_en_passant(position).board.mover;
    plies_[ply].clock[lane_] = position.halfmove_clock;
  }

 private:
  LanePly* plies_;
  std::size_t lane_;
  const Position& start_;
};

using HasSeenEnough = std::function<bool(const PlayedPlies&)>;

/// Where the plies of a game go, if they are wanted.
struct Trail {
  Position* positions = nullptr;
  Move* moves = nullptr;
};

/// Up to kGameLanes games, the longest first.
class GameGroup {
 public:
  GameGroup(const Games& games, std::span<const std::uint32_t> members, LanePlayer player)
      : games_(games), members_(members), player_(player) {
    thread_local std::vector<LanePly> room;
    thread_local std::vector<LaneTokens> tokens;
    room.resize(std::max<std::size_t>(room.size(), games.length(members[0]) + 1));
    tokens.resize(room.size());
    run_ = {.plies = room.data(), .tokens = tokens.data()};
    room[0] = {};
    for (std::size_t lane = 0; lane < members.size(); ++lane) {
      const Position& start = games.starts[members[lane]];
      trail(lane).set(0, start);
      run_.black_starts[lane] = static_cast<std::uint64_t>(start.turn);
      run_.live |= 1U << lane;
      LaneTokens* ply = tokens.data();
      for (const MoveToken& token : games.moves(members[lane]))
        std::memcpy(&(*ply++)[lane], &token, sizeof token);
      courses_[lane].plies = static_cast<int>(games.length(members[lane]));
    }
  }

  void replay(std::vector<Replay>& replays, Plies* plies) {
    for (std::size_t lane = 0; plies != nullptr && lane < members_.size(); ++lane) {
      const std::size_t first = games_.first_ply(members_[lane]);
      kept_[lane] = {&plies->positions[first], &plies->moves[first]};
    }
    play_up_to(kMaxPlies);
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
      if (plies != nullptr) keep_plies(lane, 0, course.plies + 1);
    }
  }

  void watch(const HasSeenEnough& has_seen_enough, Plies& room) {
    constexpr int kPliesAtOnce = 16;
    const std::size_t stride = courses_[0].plies + 1;
    room.resize(std::max(room.moves.size(), kGameLanes * stride));
    for (std::size_t lane = 0; lane < members_.size(); ++lane)
      kept_[lane] = {&room.positions[lane * stride], &room.moves[lane * stride]};
    for (int first = 0, watched = static_cast<int>(run_.live); watched != 0;
         first += kPliesAtOnce) {
      play_up_to(first + kPliesAtOnce);
      for (const int lane : Squares(watched)) {
        GameHistory& course = courses_[lane];
        const bool is_over = course.plies < first + kPliesAtOnce;
        const int end =
            is_over ? course.plies + (course.fault == MoveFault::kNone) : first + kPliesAtOnce;
        keep_plies(lane, first, end);
        if (!has_seen_enough(
                {members_[lane], kept_[lane].positions, kept_[lane].moves, first, end}) &&
            !is_over)
          continue;
        course.plies = 0;
        watched &= ~(1 << lane);
        run_.live &= watched;
      }
    }
  }

 private:
  LaneTrail trail(std::size_t lane) const {
    return {run_.plies, lane, games_.starts[members_[lane]]};
  }

  void play_up_to(int end) {
    for (std::size_t lane = members_.size(); lane-- > 0;) {
      while (run_.ply < (run_.end = std::min(end, courses_[lane].plies))) {
        for (const int stuck : Squares(player_(run_))) play_alone(stuck, run_.ply - 1);
      }
      if (courses_[lane].plies <= end) run_.live &= ~(1U << lane);
    }
  }

  void play_alone(std::size_t lane, int ply) {
    const Position position = trail(lane)[ply];
    const Resolution resolved = resolve(position, games_.moves(members_[lane])[ply]);
    if (!courses_[lane].goes_on_with(resolved, ply)) {
      run_.live &= ~(1U << lane);
      return;
    }
    trail(lane).set(ply + 1, gridmate::play(position, resolved.move));
    if (kept_[lane].moves != nullptr) kept_[lane].moves[ply] = resolved.move;
  }

  void keep_plies(std::size_t lane, int first, int end) const {
    // Copies, which the stores below cannot be taken to change.
    const Position start = games_.starts[members_[lane]];
    const LanePly* const plies = run_.plies;
    const LaneTrail played(run_.plies, lane, start);
    const MoveToken* const tokens = games_.moves(members_[lane]).data();
    const Trail kept = kept_[lane];
    const int last = courses_[lane].plies;
    for (int ply = first; ply < end; ++ply) {
      const Position& position = kept.positions[ply] = played[ply];
      const Bitboard origin = plies[ply].origin[lane];
      if (ply == last || !origin) continue;
      kept.moves[ply] = {first_square(origin), position.oriented(tokens[ply].to),
                         tokens[ply].promotion};
    }
  }

  const Games& games_;
  std::span<const std::uint32_t> members_;
  LanePlayer player_;
  LaneRun run_;
  std::array<GameHistory, kGameLanes> courses_;
  std::array<Trail, kGameLanes> kept_;
};

/// Games that are about as long keep their lanes busy to the end.
template <class Play>
void for_each_group(const Games& games, LanePlayer player, Play play) {
  constexpr std::uint32_t kLong = 512;
  const auto rank_of_game = [&](std::uint32_t game) {
    return kLong - std::min(games.length(game), kLong);
  };
  std::array<std::uint32_t, kLong + 2> places{};
  for (std::uint32_t game = 0; game < games.size(); ++game) ++places[rank_of_game(game) + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  std::vector<std::uint32_t> order(games.size());
  for (std::uint32_t game = 0; game < games.size(); ++game)
    order[places[rank_of_game(game)]++] = game;
  std::ranges::sort(std::span(order).first(places[0]), std::greater{},
                    [&](std::uint32_t game) { return games.length(game); });

  for (std::size_t first = 0; first < order.size(); first += kGameLanes) {
    const auto members =
        std::span(order).subspan(first, std::min(kGameLanes, order.size() - first));
    dispatch([&] { play(GameGroup(games, members, player)); });
  }
}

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
  if (player == nullptr) return replay_one_by_one(games, plies);
  std::vector<Replay> replays(games.size());
  for_each_group(games, player, [&](GameGroup&& group) { group.replay(replays, plies); });
  return replays;
}

void watch_games(const Games& games, const HasSeenEnough& has_seen_enough, LanePlayer player) {
  Plies room;
  if (player != nullptr)
    return for_each_group(games, player,
                          [&](GameGroup&& group) { group.watch(has_seen_enough, room); });
  for (std::uint32_t game = 0; game < games.size(); ++game) {
    const std::span<const MoveToken> tokens = games.moves(game);
    room.resize(std::max(room.moves.size(), tokens.size() + 1));
    watch_game(games.starts[game], tokens, room.positions.data(), [&](int ply, Move move) {
      room.moves[ply] = move;
      return has_seen_enough({game, room.positions.data(), room.moves.data(), ply, ply + 1});
    });
  }
}

}  // namespace gridmate::cpu
