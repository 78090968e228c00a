#include <algorithm>

#include "core/rules/move_list.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/random_positions.hpp"
#include "host/cpu/slab/lanes.hpp"
#include "host/cpu/slab/slabs.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/positions.hpp"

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

TEST_CASE("slabs count and classify as the reference does, on each instruction set", "[perft]") {
  const auto backend = open_backend({BackendKind::kReference});
  const auto reference = backend->perft_engine();
  std::size_t compared = 0;
  for (int turn = 0; const Position& root : random_positions(1, 96)) {
    const std::vector<Board> boards = kindred_boards(root.board, 2 + turn++ % 3);
    const std::vector<Count> counts = reference->count(boards, {.depth = 2, .merge = false});
    const auto statistics = reference->statistics(boards, {.depth = 1});
    for (const cpu::SlabCounters* counters : runnable_counters()) {
      INFO(formats::to_fen(root));
      std::vector<std::uint64_t> ours(boards.size());
      if (!counters->two_plies(boards.data(), boards.size(), ours.data())) continue;
      CHECK(std::ranges::equal(ours, counts));
      std::vector<Statistics<std::uint64_t>> classes(boards.size());
      REQUIRE(counters->classify(boards.data(), boards.size(), classes.data()));
      CHECK(std::ranges::equal(classes, statistics, std::ranges::equal));
      ++compared;
    }
  }
  CHECK(compared >= 8 * runnable_counters().size());
}

}  // namespace
}  // namespace gridmate::test
