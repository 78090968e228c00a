#include "host/cpu/backend.hpp"

#include <algorithm>
#include <string>

#include "core/mates/mate.hpp"
#include "core/rules/move_list.hpp"
#include "core/rules/notation.hpp"
#include "core/winnability/quick.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/screen.hpp"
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

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(std::size_t memory) : memory_(memory) {}

  std::string description() const override {
    const std::size_t threads = thread_count();
    return "cpu (" + std::to_string(threads) + (threads == 1 ? " thread, " : " threads, ") +
           (uses_avx2() ? "AVX2)" : "portable)");
  }

  std::unique_ptr<PerftEngine> perft_engine() override { return make_perft_engine(memory_); }
  std::unique_ptr<LabelEngine> label_engine() override { return make_label_engine(); }
  std::unique_ptr<SearchEngine> search_engine() override {
    return std::make_unique<CpuSearchEngine>();
  }

 private:
  std::size_t memory_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(std::size_t memory) {
  return std::make_unique<CpuBackend>(memory);
}

void prove(std::span<const Position> positions, std::span<const Labels> labels,
           std::span<const std::uint32_t> slots, bool each_side, std::span<Screening> screenings,
           std::span<winnability::Verdicts> verdicts) {
  dispatch([&] {
    winnability::QuickProof proof;
    for (const std::uint32_t slot : slots) {
      const Position& position = positions[slot];
      const std::optional<Screening> glance =
          screen_at_a_glance(position.board, labels[slot].outcome);
      const Screening screening = screenings[slot] =
          glance ? *glance : winnability::screen(position.board);
      verdicts[slot] = winnability::needs_proof(screening, each_side)
                           ? winnability::quick_verdicts(position, screening, each_side, proof)
                           : winnability::screened_verdicts(screening, position.turn);
    }
  });
}

bool is_proved_dead(const Position& position) {
  winnability::QuickProof proof;
  return winnability::is_proved_dead(position, proof);
}

std::vector<Position> positions_of(Position position, std::span<const MoveToken> moves) {
  std::vector<Position> trail(moves.size() + 1, position);
  dispatch([&] {
    for (std::size_t ply = 0; ply < moves.size(); ++ply)
      trail[ply + 1] = position = play(position, resolve(position, moves[ply]).move);
  });
  return trail;
}

}  // namespace gridmate::cpu
