#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/board/position.hpp"
#include "host/engine_check/divide.hpp"

namespace gridmate::jobs {

/// An engine's answer beside the truth.
struct Comparison {
  /// A legal move, with the name that this engine knows it by.
  struct Branch {
    Move move;
    std::string name;
  };

  std::vector<Branch> missing;
  std::vector<std::string> extra;
  std::vector<std::string> duplicate;  ///< legal, and listed before
  std::vector<Branch> miscounted;
  bool wrong_total = false;

  bool lists_differ() const { return !missing.empty() || !extra.empty() || !duplicate.empty(); }
  bool agrees() const { return !lists_differ() && miscounted.empty() && !wrong_total; }
};

/// `truth` has a count for each move of the position's MoveList.
Comparison compare(const Position& position, std::span<const Count> truth, const Divide& answer);

/// The rule that the first missing or extra move points to: "castling", "en_passant", "promotion",
/// "check_evasion", "pin", "king_move" or "piece_move". Without either, "duplicate".
std::string_view suspected_rule(const Position& position, const Comparison& comparison);

}  // namespace gridmate::jobs
