#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "core/board/position.hpp"
#include "host/engine_check/foreign_engine.hpp"
#include "host/formats/input.hpp"

namespace gridmate::jobs {

/// Positions that each hold a trap for move generators.
std::vector<Position> tricky_positions(bool with_chess960);

/// Seeded random positions, without those that no game can reach and an engine may rightly refuse.
std::vector<Position> reachable_positions(std::uint64_t seed, std::size_t count,
                                          bool with_chess960);

/// The positions of FEN and EPD files. Throws on a bad one.
std::vector<Position> read_suite(formats::Inputs& inputs, bool chess960);

/// The smallest case that was found in which an engine goes wrong.
struct Finding {
  std::size_t index = 0;  ///< of the position where the search began, from 1
  std::string kind;  ///< a suspected_rule(), "state", "count", "crash", "timeout" or "nonsense"
  std::string cause;
  Query query;      ///< what the engine gets wrong
  std::string fen;  ///< where the query's moves lead
  std::vector<std::string> missing;
  std::vector<std::string> extra;
  std::vector<std::string> duplicate;
  bool make_unmake = false;  ///< the engine is right when it is given `fen` directly
  std::vector<std::string> last_output;
};

/// For each move of a position's MoveList, its share of perft to a depth.
using Oracle = std::function<std::vector<Count>(const Position&, int depth)>;

/// Checks the engine against `truth`, the oracle's answer for `root` and `depth`, and follows a
/// difference down the tree.
std::optional<Finding> diagnose(ForeignEngine& engine, const Oracle& oracle, const Position& root,
                                int depth, std::span<const Count> truth);

}  // namespace gridmate::jobs
