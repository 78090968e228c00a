#include <algorithm>
#include <vector>

#include "core/mate.hpp"
#include "core/move_list.hpp"
#include "core/winnability/screen.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/engines.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::cpu {
namespace {

GM_INLINE ForcedMate find_mate(const Board& board, int max_moves) {
  const MoveList legal(board);
  for (int moves = 1; moves <= max_moves; ++moves) {
    ForcedMate best;
    for (const Move move : legal) {
      if (best.moves != 0 && precedence(best.move) < precedence(move)) continue;
      if (is_doomed(play_loosely(board, move), moves - 1)) best = {moves, move};
    }
    if (best.moves != 0) return best;
  }
  return {};
}

class CpuSearchEngine final : public SearchEngine {
 public:
  std::vector<Screening> screen(std::span<const Position> positions) override {
    std::vector<Screening> screenings(positions.size());
    dispatch([&] {
      for (std::size_t i = 0; i < positions.size(); ++i) {
        screenings[i] = winnability::screen(positions[i].board);
      }
    });
    return screenings;
  }

  std::vector<ForcedMate> find_mates(std::span<const Position> positions, int max_moves,
                                     const Pulse& pulse) override {
    std::vector<ForcedMate> mates(positions.size());
    const std::size_t grain = max_moves <= 2 ? 256 : 1;
    for_each_range(positions.size(), grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t first = begin; first < end; first += grain) {
        pulse();
        dispatch([&] {
          for (std::size_t i = first; i < std::min(end, first + grain); ++i)
            mates[i] = find_mate(positions[i].board, max_moves);
        });
      }
    });
    return mates;
  }
};

}  // namespace

std::unique_ptr<SearchEngine> make_search_engine() { return std::make_unique<CpuSearchEngine>(); }

}  // namespace gridmate::cpu
