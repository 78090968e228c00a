#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/backend.hpp"
#include "host/jobs/engine_check/diagnosis.hpp"

namespace gridmate::jobs {

inline constexpr std::size_t kDefaultRandomPositions = 500;

struct EngineCheckOptions {
  EngineSpec engine;
  std::vector<Setup> suite;  ///< none for the built-in positions
  int depth = 3;
  std::optional<std::size_t> random_positions;  ///< by default, some if there is no suite
  std::uint64_t seed = 1;
  std::size_t jobs = 1;
  bool keep_going = false;
  bool chess960 = false;  ///< add Chess960 positions even if the engine does not offer it
};

struct EngineCheckResult {
  std::size_t checked = 0;
  std::size_t chess960_checked = 0;
  std::vector<Finding> findings;  ///< in the order of the positions, however many jobs ran
};

/// `on_progress(done, total)` may be called from any thread.
EngineCheckResult check_engine(const EngineCheckOptions& options, PerftEngine& perft,
                               const std::function<void(std::size_t, std::size_t)>& on_progress);

/// For each position and each move of its MoveList, that move's share of perft to `depth`.
std::vector<std::vector<Count>> divide_all(PerftEngine& perft, std::span<const Position> positions,
                                           int depth);

}  // namespace gridmate::jobs
