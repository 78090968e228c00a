#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/winnability/decide.hpp"
#include "host/label/analysis/tablebase.hpp"

namespace gridmate::jobs {

/// What an Analyst adds to a batch. Each is empty, or has an entry for each of its positions.
/// Only those of its rows mean something, and for winnability those that end their games.
struct Analysis {
  std::vector<Screening> screenings;
  std::vector<winnability::Winnability> winnability;
  std::vector<ForcedMate> mates;
  std::vector<std::optional<Wdl>> wdl;
};

/// Moves that follow one another from a position, in UCI with spaces between.
std::string to_uci_line(Position position, std::span<const Move> line);

}  // namespace gridmate::jobs
