#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/ruling.hpp"
#include "core/winnability/decide.hpp"

namespace gridmate::jobs {

/// What an Analyst adds to a batch. Each is empty, or has an entry for each of its positions.
/// Only those of its rows mean something, and for winnability those that end their games.
struct Analysis {
  std::vector<Screening> screenings;
  std::vector<winnability::Verdicts> verdicts;
  std::vector<winnability::Decision> decisions;  ///< of a full search
  std::vector<Ruling> rulings;                   ///< by game
  std::vector<ForcedMate> mates;
  std::vector<Wdl> wdl;
};

/// Moves that follow one another from a position, in UCI with spaces between.
std::string to_uci_line(Position position, std::span<const Move> line);

}  // namespace gridmate::jobs
