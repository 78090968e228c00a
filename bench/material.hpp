#pragma once

// The games are random, unless GRIDMATE_BENCH_PGN names a small file of real ones. The positions
// are those of the games.

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "host/cluster/devices.hpp"
#include "tests/support/games.hpp"
#include "tests/support/records.hpp"

namespace gridmate::bench {

inline formats::Chunker chunker_of(std::string_view text, std::size_t chunk_bytes) {
  return {
      std::make_shared<test::MemorySource>(text, test::MemorySource::Kind::kFile), {}, chunk_bytes};
}

struct Material {
  Material() {
    if (const char* path = std::getenv("GRIDMATE_BENCH_PGN")) {
      pgn = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
    }
    if (pgn.empty()) pgn = test::to_pgn(random_games(1, 4096, 100));
    if (auto chunk = chunker_of(pgn, pgn.size()).next()) games = std::move(*chunk).parse().games;
    Plies plies;
    const auto replays = open_backend({BackendKind::kCpu})->label_engine()->replay(games, &plies);
    for (std::size_t game = 0; game < games.size(); ++game) {
      for (std::size_t ply = 0; ply < replays[game].plies; ++ply) {
        positions.push_back(plies.positions[games.first_ply(game) + ply]);
        fens.append(formats::to_fen(positions.back())).append("\n");
      }
    }
  }

  std::string pgn;
  std::string fens;
  Games games;
  std::vector<Position> positions;
};

inline const Material& material() {
  static const Material made;
  return made;
}

}  // namespace gridmate::bench
