#include <atomic>

#include "core/rules/move_list.hpp"
#include "host/cpu/random_positions.hpp"
#include "host/formats/table.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/positions.hpp"
#include "tests/support/sizes.hpp"

namespace gridmate::test {
namespace {

constexpr const char* kRookEnding = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -";
constexpr const char* kPromotions = "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq -";
constexpr const char* kChess960 = "bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf -";
constexpr const char* kCastlings = "r3k2r/1P4p1/8/3pP3/8/8/1p4P1/R3K2R w KQkq d6";
constexpr const char* kCrowdOfQueens = "kBQQQQQQ/BR5Q/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - -";
constexpr const char* kMostMoves = "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - -";

/// Pawn walls keep each king to its back two ranks, so deep trees have few positions.
constexpr const char* kFencedKings = "4k3/8/p1p1p1p1/P1P1P1P1/p1p1p1p1/P1P1P1P1/8/4K3 w - -";

class Perft {
 public:
  explicit Perft(const BackendOptions& options)
      : backend_(open_backend(options)), engine_(backend_->perft_engine()) {}

  PerftEngine* operator->() const { return engine_.get(); }

  std::string count(const Board& root, int depth, bool merge = true) const {
    return formats::to_decimal(engine_->count({&root, 1}, {.depth = depth, .merge = merge}).at(0));
  }

 private:
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<PerftEngine> engine_;
};

Perft reference() { return Perft({BackendKind::kReference}); }

Board board_of(std::string_view fen) { return position_of(fen).board; }

/// GPU tests also run under a slow simulator, several times over.
std::size_t scaled(const BackendOptions& options, std::size_t positions) {
  return options.kind == BackendKind::kCuda ? positions / 4 : draws(positions);
}

/// Compares `ask(engine, roots)` with the reference's answers, and names a position that differs.
template <class Ask>
void check_random_positions(const BackendOptions& options, std::uint64_t seed, std::size_t count,
                            Ask ask) {
  const std::vector<Position> positions = random_positions(seed, count);
  std::vector<Board> roots(count);
  std::ranges::transform(positions, roots.begin(), &Position::board);
  const auto ours = ask(Perft(options), roots);
  const auto theirs = ask(reference(), roots);
  REQUIRE(ours.size() == count);
  for (std::size_t i = 0; i < count; ++i) {
    if (ours[i] != theirs[i]) FAIL("the reference differs on " << formats::to_fen(positions[i]));
  }
}

auto counts_at(int depth) {
  return [depth](const Perft& perft, const std::vector<Board>& roots) {
    return perft->count(roots, {.depth = depth});
  };
}

auto statistics_at(int depth) {
  return [depth](const Perft& perft, const std::vector<Board>& roots) {
    return perft->statistics(roots, {.depth = depth});
  };
}

BACKEND_TEST_CASE("perft gives the published counts, merged or not", "[perft]") {
  const Perft perft(options);
  for (const bool merge : {false, true}) {
    CHECK(perft.count(kStartPosition.board, 5, merge) == "4865609");
    CHECK(perft.count(board_of(kRookEnding), 5, merge) == "674624");
  }
  CHECK(perft.count(board_of(kKiwipete), 4) == "4085603");
  CHECK(perft.count(board_of(kPromotions), 4) == "422333");
  CHECK(perft.count(board_of(kChess960), 4) == "326672");
}

BACKEND_TEST_CASE("perft takes hundreds of moves in one position", "[perft]") {
  const Perft perft(options);
  CHECK(perft.count(board_of(kCrowdOfQueens), 1) == "270");
  CHECK(perft.count(board_of(kCrowdOfQueens), 3) == "0");
  CHECK(perft.count(board_of(kMostMoves), 2) == "99");
  CHECK(perft.count(board_of(kMostMoves), 3) == "19073");
}

BACKEND_TEST_CASE("the shortcuts of the last two plies agree with the reference", "[perft]") {
  check_random_positions(options, 1, scaled(options, 40'000), counts_at(2));
  check_random_positions(options, 2, scaled(options, 3'000), counts_at(3));
}

BACKEND_TEST_CASE("perft takes empty, single and odd-sized batches", "[perft]") {
  for (const std::size_t size : {0, 1, 31, 33, 129}) {
    for (const int depth : {0, 1, 2}) check_random_positions(options, size, size, counts_at(depth));
  }
}

BACKEND_TEST_CASE("equal positions under different roots are kept apart", "[perft]") {
  const Board fenced = board_of(kFencedKings);
  std::vector<Board> roots(40, fenced);
  roots[7] = board_of(kCrowdOfQueens);
  roots[8] = board_of("4k3/8/8/8/8/8/4P3/4K3 w - -");
  const std::vector<Count> counts = counts_at(6)(Perft(options), roots);
  CHECK(counts.size() == roots.size());
  CHECK(counts == counts_at(6)(reference(), roots));
}

BACKEND_TEST_CASE("a forest counts as the weighted sum of its trees", "[perft]") {
  const Board ending = board_of(kRookEnding);
  std::vector<Board> roots{ending, ending, board_of(kPromotions)};
  std::vector<Count> paths{1, Count{3} << 70, 7};
  for (const Move move : MoveList(ending)) {
    roots.push_back(play(ending, move));
    paths.push_back(roots.size());
  }
  const Forest forest{roots, paths};
  BackendOptions cramped = options;
  cramped.memory = 4096;
  for (const Perft& perft : {Perft(options), Perft(cramped)}) {
    for (const PerftOptions& asked : std::vector<PerftOptions>{{1}, {2}, {4}, {3, false}}) {
      CHECK((perft->count_forest(forest, asked) == reference()->count_forest(forest, asked)));
    }
    CHECK((perft->forest_statistics(forest, {3}) == reference()->forest_statistics(forest, {3})));
    CHECK((perft->count_forest({}, {3}) == 0));
  }
  paths[0] = kOverflow / 2;
  CHECK((Perft(options)->count_forest(forest, {3}) == kOverflow));
}

BACKEND_TEST_CASE("related roots share a walk, and each gets its own counts", "[perft]") {
  const Board ending = board_of(kRookEnding);
  std::vector<Board> roots{ending, board_of(kCrowdOfQueens), ending};
  for (const Move move : MoveList(ending)) roots.push_back(play(ending, move));
  const std::vector<Count> counts = reference()->count(roots, {4});
  const std::vector<Statistics<Count>> statistics = reference()->statistics(roots, {3});
  for (const std::size_t memory : {0, 1'000, 150'000}) {
    options.memory = memory;
    const Perft perft(options);
    CHECK((perft->count(roots, {.depth = 4, .related = true}) == counts));
    CHECK((perft->statistics(roots, {.depth = 3, .related = true}) == statistics));
  }

  // Deep enough for passes, whose totals must add up at their base.
  const std::vector<Board> fenced{board_of(kFencedKings), board_of("4k3/8/8/8/8/8/4P3/4K3 w - -")};
  options.memory = 50'000;
  CHECK((Perft(options)->count(fenced, {.depth = 8, .related = true}) ==
         reference()->count(fenced, {8})));
}

BACKEND_TEST_CASE("perft is exact in the least memory", "[perft]") {
  options.memory = 1;
  const Perft perft(options);
  CHECK(perft.count(board_of(kRookEnding), 5) == "674624");
  CHECK(perft.count(board_of(kRookEnding), 5, /*merge=*/false) == "674624");
  check_random_positions(options, 3, 5, counts_at(3));
  if (options.kind == BackendKind::kCpu)
    CHECK(perft.count(board_of(kRookEnding), 7) == "178633661");
}

BACKEND_TEST_CASE("a ply that is made in passes or portions loses no path", "[perft]") {
  options.memory = 1'000'000;
  const std::vector<Board> roots{board_of(kRookEnding), board_of(kFencedKings)};
  const std::vector<Count> counts = counts_at(6)(Perft(options), roots);
  CHECK(formats::to_decimal(counts.at(0)) == "11030083");
  CHECK(formats::to_decimal(counts.at(1)) == reference().count(roots[1], 6));
}

BACKEND_TEST_CASE("counts pass 2^64, and stop at 2^128", "[perft]") {
  const Perft perft(options);
  const Board fenced = board_of(kFencedKings);
  const std::string past_64_bits = perft.count(fenced, 40);
  CHECK(past_64_bits.size() > 20);
  CHECK(past_64_bits == reference().count(fenced, 40));
  CHECK(perft.count(fenced, 64) == formats::to_decimal(kOverflow));
}

BACKEND_TEST_CASE("statistics match the published table and the reference", "[perft]") {
  const std::vector<Board> roots{board_of(kRookEnding)};
  const Statistics<Count> published{674624, 52051, 1165, 0, 0, 52950, 1292, 3, 0};
  CHECK(statistics_at(5)(Perft(options), roots).at(0) == published);
  check_random_positions(options, 4, 3, statistics_at(0));
  check_random_positions(options, 5, scaled(options, 20'000), statistics_at(1));
  check_random_positions(options, 6, scaled(options, 1'000), statistics_at(2));
}

BACKEND_TEST_CASE("distinct positions are counted, in passes if need be", "[perft]") {
  CHECK(Perft(options)->count_unique(kStartPosition.board, {.depth = 0}) == 1);
  CHECK(Perft(options)->count_unique(kStartPosition.board, {.depth = 3}) == 5362);
  const Board ending = board_of(kRookEnding);
  CHECK(Perft(options)->count_unique(ending, {.depth = 4}) ==
        reference()->count_unique(ending, {.depth = 4}));
  CHECK(Perft(options)->count_unique(board_of(kCrowdOfQueens), {.depth = 3}) == 0);
  options.memory = 100'000;
  CHECK(Perft(options)->count_unique(kStartPosition.board, {.depth = 4}) == 72078);
  CHECK_THROWS_WITH(Perft(options)->count_unique(kStartPosition.board, {.depth = 20}),
                    has_text("do not fit"));
}

BACKEND_TEST_CASE("positions that captures lead to from several groups count once", "[perft]") {
  std::vector<Board> roots{board_of(kCastlings), board_of(kPromotions), board_of(kChess960)};
  for (const Position& position : random_positions(8, scaled(options, 12)))
    roots.push_back(position.board);
  BackendOptions cramped = options;
  cramped.memory = 200'000;
  for (const Perft& perft : {Perft(options), Perft(cramped)}) {
    for (const Board& root : roots)
      CHECK(perft->count_unique(root, {3}) == reference()->count_unique(root, {3}));
    const Board ending = board_of("8/8/3k4/2p5/3P4/1N6/8/4K3 w - -");
    CHECK(perft->count_unique(ending, {6}) == reference()->count_unique(ending, {6}));
  }
}

BACKEND_TEST_CASE("each slice of a tree has the paths that the reference finds in it", "[perft]") {
  std::vector<Board> roots{board_of(kRookEnding), board_of(kCastlings)};
  for (const Position& position : random_positions(7, scaled(options, 8)))
    roots.push_back(position.board);
  const Perft ours(options);
  const Perft theirs = reference();
  const Count once = 1;
  for (const Board& root : roots) {
    const Forest tree{{&root, 1}, {&once, 1}};
    const Cells cells({}, tree.roots, 2, 6);
    for (std::size_t cell = 0; cell < cells.size(); cell += 2) {
      PerftOptions asked{.depth = 4, .slice = cells.slice(cell, cell + 1)};
      CHECK((ours->count_forest(tree, asked) == theirs->count_forest(tree, asked)));
      asked.depth = 3;
      CHECK((ours->forest_statistics(tree, asked) == theirs->forest_statistics(tree, asked)));
      asked.depth = 2;
      CHECK(ours->count_unique(root, asked) == theirs->count_unique(root, asked));
    }
  }
}

BACKEND_TEST_CASE("the slices of a deep tree add up", "[perft]") {
  const Perft perft(options);
  const Board root = board_of(kRookEnding);
  const Count once = 1;
  const Cells cells({}, {&root, 1}, slice_ply(6, false), 8);
  Count nodes = 0;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    nodes += perft->count_forest({{&root, 1}, {&once, 1}},
                                 {.depth = 6, .slice = cells.slice(cell, cell + 1)});
  }
  CHECK(cells.size() > 3);
  CHECK(formats::to_decimal(nodes) == "11030083");
}

BACKEND_TEST_CASE("progress adds up, and can stop the count", "[perft]") {
  const Perft perft(options);
  const std::vector<Board> roots{board_of(kRookEnding)};
  std::atomic<double> heard = 0;
  perft->count(
      roots, {.depth = 5, .on_progress = [&](double /*share*/, double nodes) { heard += nodes; }});
  CHECK(heard == 674624);
  const auto stop = [](double /*share*/, double /*nodes*/) { throw Error("enough"); };
  CHECK_THROWS_WITH(perft->count(roots, {.depth = 4, .on_progress = stop}), "enough");
  CHECK(perft.count(roots[0], 3) == "2812");
}

}  // namespace
}  // namespace gridmate::test
