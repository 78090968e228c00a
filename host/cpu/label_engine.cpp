#include <array>
#include <vector>

#include "core/replay.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/engines.hpp"
#include "host/cpu/lanes.hpp"
#include "host/cpu/replay.hpp"

namespace gridmate::cpu {
namespace {

/// `occurrences_of(i)` says how often the position has stood.
template <class Occurrences>
void label_all(std::span<const Position> positions, Occurrences occurrences_of, Labels* labels) {
  std::size_t done = 0;
#ifdef __x86_64__
  for (const bool vectors = uses_avx2(); vectors && done + kLanes <= positions.size();) {
    std::array<std::uint64_t, kLanes> counts;
    const unsigned checks = count_moves_avx2(&positions[done], counts.data());
    for (std::size_t lane = 0; lane < kLanes; ++lane, ++done) {
      labels[done] = label(positions[done], occurrences_of(done), static_cast<int>(counts[lane]),
                           (checks >> lane) & 1);
    }
  }
#endif
  for (; done < positions.size(); ++done)
    labels[done] = label(positions[done], occurrences_of(done));
}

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
