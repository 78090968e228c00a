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

/// A position, and the FEN that an engine is given for it. Unlike gridmate's own FENs, it names an
/// en passant square also where the capture is illegal: finding that out is the engine's job.
struct Setup {
  Position position;
  std::string fen;
};

Setup setup_after(const Position& position, Move move);

/// Positions that each hold a trap for move generators.
std::vector<Setup> tricky_setups(bool with_chess960);

/// Seeded positions, without those that no game can reach and an engine may rightly refuse.
std::vector<Setup> random_setups(std::uint64_t seed, std::size_t count, bool with_chess960);

/// The positions of FEN and EPD files. Throws on a bad one.
std::vector<Setup> read_setups(formats::Inputs& inputs, bool chess960);

/// The smallest case that was found in which an engine goes wrong.
struct Finding {
  std::size_t index = 0;  ///< of the position where the search began, from 1
  std::string kind;  ///< a suspected_rule(), "state", "count", "crash", "timeout" or "nonsense"
  std::string cause;
  Query query;  ///< what the engine gets wrong
  Setup setup;  ///< where the query's moves lead
  std::vector<std::string> missing;
  std::vector<std::string> extra;
  std::vector<std::string> duplicate;
  bool make_unmake = false;  ///< the engine is right when it is given `setup` directly
  std::vector<std::string> last_output;
};

/// For each move of a position's MoveList, its share of perft to a depth.
using Oracle = std::function<std::vector<Count>(const Position&, int depth)>;

/// Checks the engine against `truth`, the oracle's answer for `root` and `depth`, and follows a
/// difference down the tree.
std::optional<Finding> diagnose(ForeignEngine& engine, const Oracle& oracle, const Setup& root,
                                int depth, std::span<const Count> truth);

}  // namespace gridmate::jobs
