#include <vector>

#include "core/replay.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/engines.hpp"

namespace gridmate::cpu {
namespace {

/// Each call stays on its thread, where the batch is still in the cache from being parsed.
class CpuLabelEngine final : public LabelEngine {
 public:
  std::vector<Labels> label(std::span<const Position> positions) override {
    std::vector<Labels> labels(positions.size());
    dispatch([&] {
      for (std::size_t i = 0; i < positions.size(); ++i) labels[i] = gridmate::label(positions[i]);
    });
    return labels;
  }

  std::vector<Replay> replay(const Games& games, Plies* plies) override {
    std::vector<Replay> replays(games.size());
    std::vector<Position> scratch;
    if (plies) plies->resize(games.first_ply(games.size()));
    for (std::size_t game = 0; game < games.size(); ++game) {
      const std::span<const MoveToken> tokens = games.moves(game);
      const std::size_t first = games.first_ply(game);
      if (!plies && scratch.size() <= tokens.size()) scratch.resize(tokens.size() + 1);
      Position* trail = plies ? &plies->positions[first] : scratch.data();
      Move* moves = plies ? &plies->moves[first] : nullptr;
      dispatch([&] {
        replays[game] = gridmate::replay(games.starts[game], tokens.data(),
                                         static_cast<int>(tokens.size()), trail, moves);
        for (int ply = 0; plies && ply <= replays[game].plies; ++ply) {
          plies->labels[first + ply] = label_ply(trail, ply);
        }
      });
    }
    return replays;
  }
};

}  // namespace

std::unique_ptr<LabelEngine> make_label_engine() { return std::make_unique<CpuLabelEngine>(); }

}  // namespace gridmate::cpu
