#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/engines/backend.hpp"
#include "host/cluster/devices.hpp"
#include "host/engine_check/diagnosis.hpp"
#include "host/formats/table_writer.hpp"

namespace gridmate::jobs {

inline constexpr std::size_t kDefaultRandomPositions = 500;

/// host/api/options.cpp says what each option means.
struct EngineCheckRequest {
  EngineSpec engine;
  std::vector<std::string> inputs;  ///< none for the built-in positions
  int depth = 3;
  std::optional<std::size_t> random_positions;  ///< by default, some if there is no suite
  std::uint64_t seed = 1;
  std::size_t jobs = 1;
  bool keep_going = false;
  bool chess960 = false;
  formats::OutputOptions output;
  BackendOptions backend;

  /// Else the output is left to a report for people.
  bool wants_rows() const {
    return output.format ? output.format != formats::Format::kTable : !output.path.empty();
  }
};

struct EngineCheckResult {
  std::size_t checked = 0;
  std::size_t chess960_checked = 0;
  std::vector<Finding> findings;  ///< in the order of the positions, however many jobs ran
};

EngineCheckResult check_engine(const EngineCheckRequest& request, const JobContext& context);

/// For each position and each move of its MoveList, that move's share of perft to `depth`.
std::vector<std::vector<Count>> divide_all(PerftEngine& perft, std::span<const Position> positions,
                                           int depth);

}  // namespace gridmate::jobs
