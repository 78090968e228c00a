#pragma once

// The work of each unit, and the check of its answers.

#include <cstdint>
#include <string>
#include <string_view>
#include "core/engines/backend.hpp"
#include "core/engines/device.hpp"
#include "host/bench/measure/bench_devices.hpp"
#include "host/bench/measure/units.hpp"
#include "host/bench/results.hpp"

namespace gridmate::jobs::bench {

Trial prepare_perft(OpenDevice& opened, std::uint64_t depth);
Trial prepare_hashed_perft(OpenDevice& opened, std::uint64_t depth);
Trial prepare_batch_perft(OpenDevice& opened, std::uint64_t roots);
Trial prepare_labels(OpenDevice& opened, std::uint64_t positions);
Trial prepare_replay(OpenDevice& opened, std::uint64_t games);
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
