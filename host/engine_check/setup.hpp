#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/position.hpp"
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

}  // namespace gridmate::jobs
