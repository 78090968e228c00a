#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "core/boards/sample_steps.hpp"
#include "host/cpu/backend.hpp"
#include "host/cpu/random_positions.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/reference/backend.hpp"
#include "host/reference/convert.hpp"
#include "include/gridmate/gridmate.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/positions.hpp"

namespace gridmate::test {
namespace {

using Indices = std::vector<std::int64_t>;
using Strings = std::vector<std::string>;

BoardsOptions boards_on(const BackendOptions& backend, std::string move_space = "lc0") {
  return {backend.kind == BackendKind::kCuda ? "cuda" : "cpu", std::move(move_space)};
}

/// Random games, and what the reference makes of each of their plies.
class RefereedGames {
 public:
  RefereedGames(std::uint64_t seed, std::size_t count, int max_plies) {
    for (RandomGame& game : random_games(seed, count, max_plies)) {
      const Board& board = game.start.board;
      if (std::max(popcount(board.pieces<Side::kMover>()),
                   popcount(board.pieces<Side::kWaiter>())) > 16)
        continue;
      starts.push_back(formats::to_fen(game.start));
      game.start = formats::parse_fen(starts.back()).position;
      played_.push_back(std::move(game));
    }
    games_ = to_tokens(played_);
    reference::make_label_engine()->replay(games_, &plies_);
  }

  // A game that has no such ply stays at its last.
  const Position& position(std::size_t game, std::size_t ply) const {
    return plies_.positions[slot(game, ply)];
  }

  Labels labels(std::size_t game, std::size_t ply) const {
    Labels found = plies_.labels[slot(game, ply)];
    if (cpu::is_proved_dead(position(game, ply))) winnability::mark_dead(found);
    return found;
  }

  bool stood_before(std::size_t game, std::size_t ply) const {
    return std::any_of(&position(game, 0), &position(game, ply), [&](const Position& earlier) {
      return is_same_position(earlier, position(game, ply));
    });
  }

  std::vector<std::uint8_t> mask(std::size_t game, std::size_t ply, MoveSpace space) const {
    const Position& now = position(game, ply);
    std::vector<std::uint8_t> marks(size_of(space));
    for (const reference::Ply legal : reference::to_mailbox(now).legal_plies())
      ++marks.at(move_index(space, now, reference::to_move(legal, now.turn)));
    return marks;
  }

  Strings ucis(std::size_t ply) const {
    Strings names(starts.size());
    for (std::size_t game = 0; game < names.size(); ++game) {
      if (ply < played_[game].moves.size())
        names[game] = formats::to_uci(position(game, ply), played_[game].moves[ply]);
    }
    return names;
  }

  Strings starts;

 private:
  std::size_t slot(std::size_t game, std::size_t ply) const {
    return games_.first_ply(game) + std::min(ply, played_[game].moves.size());
  }

  std::vector<RandomGame> played_;
  Games games_;
  Plies plies_;
};

void check_boards(const Boards& boards, const RefereedGames& games, std::size_t ply,
                  MoveSpace space) {
  constexpr std::size_t kRepetitionPlane = 12;
  const Strings fens = boards.fens();
  const auto outcomes = boards.outcome().to_vector<std::int8_t>();
  const auto results = boards.result().to_vector<float>();
  const auto masks = boards.legal_mask().to_vector<std::uint8_t>();
  const auto planes = boards.planes("lc0").to_vector<std::uint8_t>();
  for (std::size_t game = 0; game < fens.size(); ++game) {
    CAPTURE(game, ply, fens[game]);
    const Labels labels = games.labels(game, ply);
    const std::vector<std::uint8_t> mask = games.mask(game, ply, space);
    REQUIRE(fens[game] == formats::to_fen(games.position(game, ply)));
    REQUIRE(static_cast<Outcome>(outcomes[game]) == labels.outcome);
    REQUIRE((std::isnan(results[game]) ? Result::kUndecided
             : results[game] == 0      ? Result::kDraw
             : results[game] == 1      ? Result::kWhiteWins
                                       : Result::kBlackWins) == labels.result);
    REQUIRE(std::equal(mask.begin(), mask.end(), &masks[game * mask.size()]));
    if (games.position(game, ply).halfmove_clock <= kSeventyFiveMoves)
      REQUIRE((planes[(112 * game + kRepetitionPlane) * 64] == 1) == games.stood_before(game, ply));
  }
}

BACKEND_TEST_CASE("boards play whole games as the reference does", "[boards]") {
  constexpr int kPlies = 200;
  std::set<std::int8_t> outcomes;
  bool has_chess960 = false;
  for (const MoveSpace space : {MoveSpace::kLc0, MoveSpace::kSearchless, MoveSpace::kAlphaZero}) {
    const auto number = static_cast<std::size_t>(space);
    const RefereedGames games(number, options.kind == BackendKind::kCuda ? 10 : 80, kPlies);
    Boards boards(games.starts, boards_on(options, std::string(kMoveSpaceNames.at(number))));
    for (std::size_t ply = 0; ply <= kPlies; ++ply) {
      check_boards(boards, games, ply, space);
      for (const std::int8_t met : boards.outcome().to_vector<std::int8_t>()) outcomes.insert(met);
      const Array moves = boards.move_index(games.ucis(ply));
      REQUIRE(boards.uci(moves) == games.ucis(ply));
      boards.step(moves);
    }
    for (std::size_t game = 0; game < boards.size(); ++game)
      has_chess960 |= games.position(game, 0).chess960;
    boards.reset(std::vector<std::uint8_t>(boards.size(), 1));
    check_boards(boards, games, 0, space);
  }
  CHECK(has_chess960);
  CHECK(outcomes.size() >= (options.kind == BackendKind::kCuda ? 4 : 6));
}

BACKEND_TEST_CASE("a board takes the numbers of its mask, and no others", "[boards]") {
  // Both ways to castle, en passant, and every promotion, for each side and in Chess960.
  const Strings fens = {"r3k2r/1P6/8/3pP3/8/8/8/R3K2R w KQkq d6",
                        "r3k2r/8/8/8/3Pp3/8/1p6/R3K2R b KQkq d3",
                        "1r3kr1/8/8/8/8/8/8/1R3KR1 b GBgb -"};
  for (const char* space : {"lc0", "searchless", "alphazero"}) {
    for (const std::string& fen : fens) {
      const Boards one(Strings{fen}, boards_on(options, space));
      const auto mask = one.legal_mask().to_vector<std::uint8_t>();
      Boards all = one.take(Indices(mask.size(), 0));
      Indices every(mask.size());
      std::iota(every.begin(), every.end(), 0);
      CHECK_THROWS_WITH((all.step(every), all.fens()), has_text("is no legal move on board"));
      std::vector<std::uint8_t> moved;
      const std::string before = one.fens()[0];
      for (const std::string& after : all.fens()) moved.push_back(after != before ? 1 : 0);
      CHECK((moved == mask));
    }
  }
}

BACKEND_TEST_CASE("boards prove dead positions, at the start and after a move", "[boards]") {
  const auto names = [](const Boards& boards) {
    Strings found;
    for (const std::int8_t place : boards.outcome().to_vector<std::int8_t>())
      found.emplace_back(outcome_names().at(place));
    return found;
  };
  Boards boards(
      Strings{"4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 w - -", "4k3/8/8/p1p1p1p1/P1P1P3/6P1/8/4K3 w - -"},
      boards_on(options));
  CHECK(names(boards) == Strings{"dead_position", "ongoing"});
  boards.step(boards.move_index({"", "g3g4"}));
  CHECK(names(boards) == Strings{"dead_position", "dead_position"});
  CHECK(boards.random_moves(0).to_vector<std::int64_t>() == Indices{-1, -1});
  boards.reset(boards.ended());
  CHECK(names(boards) == Strings{"dead_position", "ongoing"});
}

BACKEND_TEST_CASE("random moves are drawn evenly", "[boards]") {
  constexpr int kEach = 100;
  const std::string fen = "r3k2r/1P6/8/3pP3/8/8/8/R3K2R w KQkq d6";
  const Strings legal = legal_moves(fen);
  const Boards boards(Strings(kEach * legal.size(), fen), boards_on(options));
  std::map<std::string, int> times;
  for (const std::string& name : boards.uci(boards.random_moves(7))) ++times[name];
  CHECK(times.size() == legal.size());
  for (const std::string& name : legal) CHECK(std::abs(times[name] - kEach) < 45);
  CHECK(boards.uci(boards.random_moves(7)) != boards.uci(boards.random_moves(8)));
}

TEST_CASE("a GPU plays the CPU's random games, and shows the same planes", "[boards][gpu]") {
  if (!gpu_available()) return;
  const Strings starts = {std::string(kStartFen), kKiwipete, "4k3/8/8/8/8/8/8/R3K3 w Q - 130 90"};
  Boards on_cpu(starts);
  Boards on_gpu(starts, {.device = "cuda"});
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    for (Boards* boards : {&on_cpu, &on_gpu}) {
      boards->step(boards->random_moves(seed));
      boards->reset(boards->ended());
    }
    for (const char* kind : {"pieces", "lc0"}) {
      REQUIRE((on_gpu.planes(kind).to_vector<std::uint8_t>() ==
               on_cpu.planes(kind).to_vector<std::uint8_t>()));
    }
    REQUIRE((on_gpu.planes("alphazero").to_vector<float>() ==
             on_cpu.planes("alphazero").to_vector<float>()));
  }
  CHECK_THROWS_WITH(on_cpu.step(on_gpu.random_moves(0)), has_text("is on cuda:0, but the boards"));
}

BACKEND_TEST_CASE("a board that is taken keeps its history and its start", "[boards]") {
  Boards boards(Strings{kKiwipete, std::string(kStartFen)}, boards_on(options));
  const Strings dance = {"g1f3", "g8f6", "f3g1", "f6g8"};
  for (std::size_t ply = 0; ply < 16; ++ply) {
    CHECK(boards.ended().to_vector<std::uint8_t>() == std::vector<std::uint8_t>{0, 0});
    boards.step(boards.move_index({"", dance[ply % 4]}));
    boards = boards.take(Indices{1, 1, 0}).take(std::vector<std::int8_t>{2, 1});
  }
  CHECK(outcome_names().at(boards.outcome().to_vector<std::int8_t>()[1]) == "fivefold_repetition");
  boards.reset(boards.ended());
  CHECK(boards.fens()[1] == kStartFen);
  CHECK(boards.take(Indices{}).planes("lc0").shape() == std::vector<std::size_t>{0, 112, 8, 8});
}

BACKEND_TEST_CASE("boards name what they cannot use, and stay as they were", "[boards]") {
  constexpr int kE2e4 = 322;
  Boards boards(2, boards_on(options));
  const Strings before = boards.fens();
  CHECK_THROWS_WITH(boards.step(Indices{kE2e4}), has_text("each of the 2 boards, but has 1"));
  CHECK_THROWS_WITH(boards.step(std::vector<float>{kE2e4, kE2e4}), has_text("not float32"));
  CHECK_THROWS_WITH(boards.step(Indices{kE2e4, 1858}), has_text("move_index[1] is 1858"));
  CHECK_THROWS_WITH(boards.step(std::vector<std::uint64_t>{kE2e4, UINT64_MAX}), has_text("[1] is"));
  CHECK_THROWS_WITH(boards.step(boards.legal_mask()), has_text("one dimension"));
  CHECK_THROWS_WITH(boards.reset(Indices{0, 1}), has_text("not int64"));
  CHECK_THROWS_WITH(boards.take(Indices{0, -1}), has_text("indices[1] is -1"));
  CHECK_THROWS_WITH(boards.uci(Indices{-1, 0}), has_text("0 is no legal move on board 1"));
  CHECK_THROWS_WITH(boards.move_index({"e2e4", "junk"}), has_text("'junk'"));
  CHECK_THROWS_WITH(boards.move_index({"e2e4", "e2e5"}).to_vector<std::int64_t>(),
                    has_text("ucis[1] is no legal move"));
  CHECK_THROWS_WITH(boards.planes("leela"), has_text("pieces, lc0, alphazero"));
  CHECK_THROWS_AS(boards.ended().to_vector<float>(), BadArgument);

  // Numbers that lie on the device are checked there.
  const Boards other_space(2, boards_on(options, "alphazero"));
  CHECK_THROWS_WITH((boards.step(other_space.move_index({"a2a4", "e2e4"})), boards.fens()),
                    has_text("move_index[1] is 2426"));
  CHECK_THROWS_WITH(boards.take(boards.random_moves(0)).fens(), has_text("must be from 0 to 1"));
  CHECK(boards.fens() == before);

  CHECK_THROWS_WITH(Boards(Strings{kKiwipete, "junk"}), has_text("fens:2"));
  CHECK_THROWS_WITH(Boards(Strings{"4k3/8/8/8/8/N7/PPPPPPPP/RNBQKBNR w - -"}), has_text("16 men"));
  CHECK_THROWS_AS(Boards(std::size_t{1} << 32), BadArgument);
  CHECK_THROWS_AS(Boards(1, {.device = "cuda:-1"}), BadArgument);
  CHECK_THROWS_AS(Boards(1, {.move_space = ""}), BadArgument);
}

TEST_CASE("a shuffled window has each row once, and any row may come first", "[boards]") {
  for (const std::uint32_t size : {1, 2, 3, 16, 17, 1000, 4097}) {
    std::set<std::uint32_t> rows;
    for (std::uint32_t place = 0; place < size; ++place) rows.insert(BatchRows(0, size, 5)[place]);
    CHECK((rows.size() == size && *rows.rbegin() == size - 1));
  }
  std::array<int, 10> times{};
  for (std::uint64_t key = 0; key < 10'000; ++key) ++times.at(BatchRows(0, 10, scrambled(key))[0]);
  for (const int count : times) CHECK(std::abs(count - 1000) < 130);
}

}  // namespace
}  // namespace gridmate::test
