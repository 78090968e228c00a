#pragma once

// The work of each unit, and the check of its answers.

#include "host/bench/measure/units.hpp"

namespace gridmate::jobs::bench {

Trial prepare_perft(Rig& rig, std::uint64_t depth);
Trial prepare_hashed_perft(Rig& rig, std::uint64_t depth);
Trial prepare_batch_perft(Rig& rig, std::uint64_t roots);
Trial prepare_labels(Rig& rig, std::uint64_t positions);
Trial prepare_replay(Rig& rig, std::uint64_t games);
Trial prepare_copy(Rig& rig, std::uint64_t kibibytes);
Trial prepare_copy_back(Rig& rig, std::uint64_t kibibytes);
Trial prepare_peer_copy(Rig& rig, std::uint64_t kibibytes);
Trial prepare_text(Rig& rig, std::uint64_t games);

inline constexpr std::uint64_t kChainSteps = 16384;
Trial prepare_clock(Rig& rig, std::uint64_t steps);

}  // namespace gridmate::jobs::bench
