#include <algorithm>

#include "core/rules/move_list.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/random_positions.hpp"
#include "host/cpu/slab/lanes.hpp"
#include "host/cpu/slab/slabs.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/positions.hpp"
#include "tests/support/sizes.hpp"

namespace gridmate::test {
namespace {

std::vector<const cpu::SlabCounters*> runnable_counters() {
  std::vector counters{&cpu::kPortableSlabs};
#ifdef __x86_64__
  if (cpu::uses_avx2()) counters.push_back(&cpu::kAvx2Slabs);
  if (cpu::has_avx512()) counters.push_back(&cpu::kAvx512Slabs);
#endif
  return counters;
}

/// The descendants of one board, which have most squares in common.
std::vector<Board> kindred_boards(const Board& root, int plies) {
  std::vector<Board> boards{root};
  for (int ply = 0; ply < plies; ++ply) {
    std::vector<Board> children;
    for (const Board& board : boards) {
      for (const Move move : MoveList(board)) children.push_back(play(board, move));
    }
    // Every few, so that all first moves are among them.
    const std::size_t step = children.size() / slab::kBoards + 1;
    boards.clear();
    for (std::size_t i = 0; i < children.size(); i += step) boards.push_back(children[i]);
  }
  return boards;
}

TEST_CASE("slabs count and classify as single boards do, on each instruction set", "[perft]") {
  std::size_t compared = 0;
  for (int turn = 0; const Position& root : random_positions(1, draws(300))) {
    const std::vector<Board> boards = kindred_boards(root.board, 2 + turn++ % 3);
    // The reference is too slow for so many, and checks these counts in another test.
    std::vector<Statistics<std::uint64_t>> statistics(boards.size());
    for (std::size_t i = 0; i < boards.size(); ++i) {
      for (const Move move : MoveList(boards[i]))
        std::ranges::transform(statistics[i], cpu::classify_replies(boards[i], move),
                               statistics[i].begin(), std::plus());
    }
    for (const cpu::SlabCounters* counters : runnable_counters()) {
      INFO(formats::to_fen(root));
      std::vector<std::uint64_t> ours(boards.size());
      if (!counters->two_plies(boards.data(), boards.size(), ours.data())) continue;
      CHECK(std::ranges::equal(ours, statistics, {}, {},
                               [](const auto& row) { return row[kNodes]; }));
      std::vector<Statistics<std::uint64_t>> classes(boards.size());
      REQUIRE(counters->classify(boards.data(), boards.size(), classes.data()));
      CHECK((classes == statistics));
      ++compared;
    }
  }
  CHECK(compared >= draws(24) * runnable_counters().size());
}

}  // namespace
}  // namespace gridmate::test
