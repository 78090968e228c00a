#include <vector>

#include "core/rules/replay.hpp"
#include "host/cpu/backend.hpp"
#include "host/cpu/lanes/label_all.hpp"

namespace gridmate::cpu {
namespace {

/// Each call stays on its thread, where the batch is still in the cache from being parsed.
class CpuLabelEngine final : public LabelEngine {
 public:
  std::vector<Labels> label(std::span<const Position> positions) override {
    std::vector<Labels> labels(positions.size());
    label_all(
        positions, [](std::size_t /*index*/) { return 1; }, labels.data());
    return labels;
  }

  std::vector<Replay> replay(const Games& games, Plies* plies) override {
    if (plies) plies->resize(games.first_ply(games.size()));
    std::vector<Replay> replays = replay_games(games, plies);
    for (std::size_t game = 0; plies && game < games.size(); ++game) {
      const Position* trail = &plies->positions[games.first_ply(game)];
      label_all(
          {trail, replays[game].plies + std::size_t{1}},
          [trail](std::size_t ply) { return occurrences(trail, static_cast<int>(ply)); },
          &plies->labels[games.first_ply(game)]);
    }
    return replays;
  }
};

}  // namespace

std::unique_ptr<LabelEngine> make_label_engine() { return std::make_unique<CpuLabelEngine>(); }

}  // namespace gridmate::cpu
