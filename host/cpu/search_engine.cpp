#include <algorithm>
#include <vector>

#include "core/mates/mate.hpp"
#include "core/rules/move_list.hpp"
#include "host/cpu/backend.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::cpu {
namespace {

/// From this many moves on, one position can take seconds.
constexpr int kLongSearch = 4;

GM_INLINE ForcedMate find_mate(const Board& board, int max_moves,
                               const SearchProgress& on_progress) {
  const MoveList legal(board);
  for (int moves = 1; moves <= max_moves; ++moves) {
    ForcedMate best;
    for (const Move move : legal) {
      if (best.moves != 0 && precedence(best.move) < precedence(move)) continue;
      if (moves >= kLongSearch) on_progress(0);
      if (is_doomed(play_loosely(board, move), moves - 1)) best = {moves, move};
    }
    if (best.moves != 0) return best;
  }
  return {};
}

class CpuSearchEngine final : public SearchEngine {
 public:
  std::vector<ForcedMate> find_mates(std::span<const Position> positions, int max_moves,
                                     const SearchProgress& on_progress) override {
    std::vector<ForcedMate> mates(positions.size());
    const std::size_t grain = max_moves <= 2 ? 256 : 1;
    for_each_range(positions.size(), grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t first = begin; first < end; first += grain) {
        const std::size_t last = std::min(end, first + grain);
        dispatch([&] {
          for (std::size_t i = first; i < last; ++i)
            mates[i] = find_mate(positions[i].board, max_moves, on_progress);
        });
        on_progress(last - first);
      }
    });
    return mates;
  }
};

}  // namespace

std::unique_ptr<SearchEngine> make_search_engine() { return std::make_unique<CpuSearchEngine>(); }

}  // namespace gridmate::cpu
