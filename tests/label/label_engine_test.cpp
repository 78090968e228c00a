#include <random>
#include <set>

#include "core/rules/move_list.hpp"
#include "core/rules/notation.hpp"
#include "host/cpu/backend.hpp"
#include "host/reference/backend.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/games.hpp"
#include "tests/support/positions.hpp"
#include "tests/support/records.hpp"

namespace gridmate::test {
namespace {

using Engines = std::array<std::unique_ptr<LabelEngine>, 2>;

Engines with_reference(Backend& backend) {
  return {backend.label_engine(), reference::make_label_engine()};
}

Replay replay_text(LabelEngine& engine, const std::string& fen, const std::string& moves) {
  const ReadRecord game = read_records("[FEN \"" + fen + "\"]\n" + moves + " *").at(0);
  REQUIRE(game.error.empty());
  Games games{.tokens = game.tokens};
  games.finish_game(position_of(game.fen));
  return engine.replay(games, nullptr).at(0);
}

std::string repeated(const std::string& text, int times) {
  return times == 0 ? "" : text + repeated(text, times - 1);
}

/// Returns the replays, having checked them and every ply against the reference.
std::vector<Replay> check_games(LabelEngine& engine, const Games& games) {
  Plies plies;
  Plies expected_plies;
  std::vector<Replay> expected = reference::make_label_engine()->replay(games, &expected_plies);
  REQUIRE((engine.replay(games, nullptr) == expected));
  REQUIRE((engine.replay(games, &plies) == expected));
  std::size_t wrong = 0;
  for (std::size_t game = 0; game < games.size(); ++game) {
    const std::size_t last = games.first_ply(game) + expected[game].plies;
    for (std::size_t ply = games.first_ply(game); ply <= last; ++ply) {
      wrong += plies.positions[ply] != expected_plies.positions[ply] ||
               plies.labels[ply] != expected_plies.labels[ply] ||
               (ply < last && plies.moves[ply] != expected_plies.moves[ply]);
    }
  }
  CHECK(wrong == 0);
  return expected;
}

/// Changes one field, as a slip of the pen might.
MoveToken mutated(MoveToken token, std::mt19937& random) {
  constexpr std::array kPieces = {Piece::kQueen,  Piece::kRook, Piece::kBishop,
                                  Piece::kKnight, Piece::kPawn, Piece::kKing};
  switch (random() % 8) {
    case 0: return {.kind = static_cast<MoveToken::Kind>(1 + random() % 3)};
    case 1: token.to = random() % 64; break;
    case 2: token.piece = kPieces.at(random() % 6); break;
    case 3: token.promotion = random() % 2 ? Piece::kNone : kPieces.at(random() % 4); break;
    case 4: token.from_rank = random() % 8; break;
    case 5: token.from_file = MoveToken::kAny; break;
    case 6: token.from_rank = MoveToken::kAny; break;
    default: break;
  }
  const bool whole_origin =
      token.from_file != MoveToken::kAny && token.from_rank != MoveToken::kAny;
  if (!whole_origin && token.piece == Piece::kNone) token.piece = Piece::kKing;
  return token;
}

BACKEND_TEST_CASE("every ending of a position is labelled", "[label]") {
  using enum Outcome;
  const std::vector<std::pair<const char*, Labels>> cases = {
      {"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", {20}},
      {"R6k/8/6K1/8/8/8/8/8 b - - 150 99", {0, kCheckmate, Result::kWhiteWins, true}},
      {"r6K/8/6k1/8/8/8/8/8 w - - 0 1", {0, kCheckmate, Result::kBlackWins, true}},
      {"k7/2K5/8/8/8/8/8/6B1 b - - 150 99", {0, kStalemate, Result::kDraw}},
      {"k7/8/8/8/8/8/8/7K w - - 0 1", {3, kInsufficientMaterial, Result::kDraw}},
      {"kn6/8/8/8/8/8/8/7K w - - 0 1", {3, kInsufficientMaterial, Result::kDraw}},
      {"kb1b4/8/8/8/8/8/8/7K w - - 0 1", {2, kInsufficientMaterial, Result::kDraw}},
      {"kbb5/8/8/8/8/8/8/7K w - - 0 1", {2}},
      {"knn5/8/8/8/8/8/8/7K w - - 0 1", {3}},
      {"kn6/8/8/8/8/8/8/N6K w - - 0 1", {5}},
      {"kr6/8/8/8/8/8/8/7K w - - 99 99", {3}},
      {"kr6/8/8/8/8/8/8/7K w - - 149 99", {.legal_moves = 3, .fifty_moves = true}},
      {"kr6/8/8/8/8/8/8/7K w - - 150 99",
       {3, kSeventyFiveMoves, Result::kDraw, false, false, true}},
      {"QQQQQQBk/Q6B/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1", {265}},
  };
  const auto backend = open_backend(options);
  for (const auto& engine : with_reference(*backend)) {
    for (const auto& [fen, labels] : cases) {
      INFO(fen);
      CHECK((engine->label(std::vector(5, position_of(fen))) == std::vector(5, labels)));
    }
  }
}

BACKEND_TEST_CASE("games repeat and end as the Laws say", "[label]") {
  const std::string start = formats::to_fen(kStartPosition);
  const std::string dance = "Nf3 Nf6 Ng1 Ng8 ";
  const auto backend = open_backend(options);
  for (const auto& engine : with_reference(*backend)) {
    const auto replay = [&](const std::string& fen, const std::string& moves) {
      return replay_text(*engine, fen, moves);
    };
    CHECK_FALSE(replay(start, dance).labels.threefold);
    CHECK(replay(start, repeated(dance, 2)).labels.threefold);
    CHECK(replay(start, repeated(dance, 3)).labels.outcome == Outcome::kOngoing);
    CHECK(replay(start, repeated(dance, 4)).labels.outcome == Outcome::kFivefoldRepetition);
    CHECK_FALSE(replay(start, "e4 e5 Ke2 Ke7 Ke1 Ke8 " + dance).labels.threefold);

    const std::string shuffle = "d5 " + repeated("Ng3 Kh8 Nh1 Kg8 ", 2);
    CHECK(replay("4r1k1/3p4/8/4P3/8/8/8/4K2N b - -", shuffle).labels.threefold);  // pinned
    CHECK_FALSE(replay("r5k1/3p4/8/4P3/8/8/8/4K2N b - -", shuffle).labels.threefold);

    const Replay went_on = replay(start, repeated(dance, 5) + "f3 e5 g4 Qh4#");
    CHECK(went_on.labels.outcome == Outcome::kCheckmate);
    CHECK(went_on.ended_by == Outcome::kFivefoldRepetition);
    CHECK(went_on.ended_at == 16);
    CHECK(replay(start, repeated("-- ", 9)).ended_at == 8);
    CHECK(replay("7k/8/5KQ1/8/8/8/8/8 b - -", "-- Qg7#").ended_by == Outcome::kStalemate);
    CHECK(replay("k7/8/8/8/8/8/6r1/7K w - -", "Kxg2 Kb8 Kg3").ended_at == 1);

    CHECK(replay(start, "e4 f5 Qh5+ --").fault == MoveFault::kIllegal);
    CHECK(replay(start, "e4 d5 d5").fault == MoveFault::kIllegal);
    CHECK(replay(start, "d4 e6 Nf3 Be7 Nd2").fault == MoveFault::kAmbiguous);
    CHECK(replay(start, "d4 e6 e4 d5 Nc3 Bb4 Ne2").fault == MoveFault::kNone);  // c3 is pinned
    CHECK(replay("k7/7P/8/8/8/8/8/7K w - -", "h8").fault == MoveFault::kIllegal);
    CHECK(formats::to_fen(replay("r3k3/8/8/8/8/8/8/4K2R w Kq -", "e1g1 e8a8").last) ==
          "2kr4/8/8/8/8/8/8/5RK1 w - - 2 2");
  }
}

BACKEND_TEST_CASE("random positions get the reference's labels, in batches of any size",
                  "[label]") {
  const auto backend = open_backend(options);
  const Engines engines = with_reference(*backend);
  for (const std::size_t count : {0, 1, 7, 3001}) {
    const std::vector<Position> positions = random_positions(count, count);
    const std::vector<Labels> labels = engines[0]->label(positions);
    CHECK(labels.size() == count);
    CHECK((labels == engines[1]->label(positions)));
  }
}

BACKEND_TEST_CASE("random games replay as on the reference", "[label]") {
  const auto backend = open_backend(options);
  const auto engine = backend->label_engine();
  std::set<Outcome> endings;
  for (const std::size_t count : {0, 1, 131}) {
    const std::vector<RandomGame> played = random_games(count, count, 200);
    const std::vector<Replay> replays = check_games(*engine, to_tokens(played));
    for (std::size_t game = 0; game < count; ++game) {
      CHECK(replays[game].plies == played[game].moves.size());
      endings.insert(replays[game].ended_by);
    }
  }
  CHECK(endings.size() >= 5);
}

TEST_CASE("every kind of vector replays as the reference does", "[label]") {
  std::mt19937 random(8);
  Games games = to_tokens(random_games(8, 300, 200));
  for (MoveToken& token : games.tokens) {
    if (random() % 200 == 0) token = mutated(token, random);
  }
  const std::vector<Replay> expected = reference::make_label_engine()->replay(games, nullptr);
  for (const cpu::LanePlayer player : cpu::lane_players()) {
    CHECK((cpu::replay_games(games, nullptr, player) == expected));

    // Every third game is left once it has passed ply 20.
    Plies plies;
    reference::make_label_engine()->replay(games, &plies);
    std::vector<int> seen(games.size());
    std::size_t wrong = 0;
    const auto watcher = [&](const cpu::PlayedPlies& played) {
      wrong += played.first != std::exchange(seen[played.game], played.end) ||
               (played.game % 3 == 0 && played.first > 20);
      for (int ply = played.first; ply < played.end; ++ply) {
        const std::size_t place = games.first_ply(played.game) + ply;
        wrong += played.positions[ply] != plies.positions[place] ||
                 (ply < expected[played.game].plies && played.moves[ply] != plies.moves[place]);
      }
      return played.game % 3 == 0 && played.end > 20;
    };
    cpu::watch_games(games, watcher, player);
    for (std::size_t game = 1; game < games.size(); game += 3)
      wrong += seen[game] != expected[game].plies + (expected[game].fault == MoveFault::kNone);
    CHECK(wrong == 0);
  }
}

BACKEND_TEST_CASE("miswritten moves mean what they mean on the reference", "[label]") {
  std::mt19937 random(5);
  Games games;
  for (const Position& position : random_positions(6, 300)) {
    for (const Move move : MoveList(position.board)) {
      const Square from = position.oriented(move.from());
      MoveToken token = shortest_token(position, move);
      if (token.kind != MoveToken::kOrdinary || random() % 3 == 0) {
        token = {.promotion = move.promotion()};
        token.to = position.oriented(move.to());
        token.from_file = file_of(from);
        token.from_rank = rank_of(from);
      }
      games.tokens.push_back(mutated(token, random));
      games.finish_game(position);
    }
  }
  std::set<MoveFault> faults;
  for (const Replay& replay : check_games(*open_backend(options)->label_engine(), games)) {
    faults.insert(replay.fault);
  }
  CHECK(faults.size() == 3);
}

}  // namespace
}  // namespace gridmate::test
