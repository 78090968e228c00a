#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/engines/backend.hpp"
#include "core/engines/device.hpp"
#include "core/perft/count.hpp"
#include "core/rules/labels.hpp"
#include "host/bench/measure/bench_devices.hpp"
#include "host/bench/measure/units.hpp"
#include "host/bench/results.hpp"
#include "host/cpu/random_positions.hpp"

namespace gridmate::jobs::bench {

inline constexpr int kBatchDepth = 3;

/// Seeded questions, with the reference's answers. A batch repeats them as often as it needs.
struct Questions {
  std::vector<Position> root_positions;
  std::vector<Board> roots;
  std::vector<Count> counts;  ///< at kBatchDepth
  std::vector<Position> positions;
  std::vector<Labels> labels;
  std::vector<RandomGame> played;
  Games games;
  std::vector<Replay> replays;
  std::vector<std::string> texts;  ///< a game each, as PGN
  std::vector<std::string> rows;
};

std::string pgn_of(const RandomGame& game);

/// Made on first use.
const Questions& questions();

// The work of the units that units.cpp does not hold itself.

Trial prepare_copy(OpenDevice& opened, std::uint64_t kibibytes);
Trial prepare_copy_back(OpenDevice& opened, std::uint64_t kibibytes);
Trial prepare_peer_copy(OpenDevice& opened, std::uint64_t kibibytes);
Trial prepare_text(OpenDevice& opened, std::uint64_t games);

inline constexpr std::uint64_t kChainSteps = 16384;
Trial prepare_clock(OpenDevice& opened, std::uint64_t steps);

/// Fills the free memory with a pattern and reads it back, then does so with the inverse. A device
/// too slow for that fills as much as it can check in about `seconds`. Throws WrongAnswer.
MemoryCoverage check_memory(MemoryProbe& memory, double seconds, const Heartbeat& heartbeat);

// The job of `gridmate label`, from PGN in memory to CSV in memory.

struct TextAnswer {
  std::string rows;              ///< with no header, and nothing that tells a game's place
  std::uint64_t streamed_games;  ///< those that a GPU has scanned and spelt itself
};

/// Labels `bytes` of text: `text` over and over.
TextAnswer run_text_job(Backend& backend, std::string_view text, std::uint64_t bytes);

}  // namespace gridmate::jobs::bench
