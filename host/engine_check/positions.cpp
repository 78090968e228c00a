#include "host/engine_check/diagnosis.hpp"

#include <array>

#include "core/error.hpp"
#include "host/cpu/random_positions.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/records/lines.hpp"

namespace gridmate::jobs {
namespace {

constexpr auto kTrickyFens = std::to_array<std::string_view>({
    // En passant: plain, with a pin along the rank, the file and a diagonal, and out of check.
    "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1",
    "8/2p5/8/KP5r/8/8/8/7k b - - 0 1",
    "4r2k/3p4/8/4P3/8/8/8/4K3 b - - 0 1",
    "7k/3p2b1/8/4P3/8/8/1K6/8 b - - 0 1",
    "7k/3p4/8/4P3/2K5/8/8/8 b - - 0 1",
    // Castling: plain, through, into and out of check, past an attacked b1, with a rook taken.
    "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1",
    "3rkr2/8/8/8/8/8/8/R3K2R w KQ - 0 1",
    "2r1k1r1/8/8/8/8/8/8/R3K2R w KQ - 0 1",
    "1r2k3/8/8/8/8/8/6p1/R3K2R w KQ - 0 1",
    "r3k2r/8/1N4N1/8/8/1n4n1/8/R3K2R w KQkq - 0 1",
    "r3k2r/1P4P1/8/8/8/8/1p4p1/R3K2R b KQkq - 0 1",
    // Promotion: plain, pinned, and out of check.
    "8/P6k/8/8/8/8/7p/K7 w - - 0 1",
    "1b1r4/2P5/8/8/5K2/8/8/7k w - - 0 1",
    "2K2r2/4P3/8/8/8/8/8/3k4 w - - 0 1",
    // Pins on every line, and a double check.
    "4r2k/8/8/b7/7q/8/3BNP2/r1R1K3 w - - 0 1",
    "4r2k/8/8/8/8/5n2/3Q2P1/4K3 w - - 0 1",
    // The most legal moves that a position is known to have, 218, which overflow short lists.
    "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1",
    // The standard six, from the Chess Programming Wiki's "Perft Results".
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
    "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1",
    "rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8",
    "r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10",
    // Chess960: king and rook swap, the king stays, the rook stays, and the rook was a shield.
    "1r3kr1/8/8/8/8/8/8/1R3KR1 w GBgb - 0 1",
    "r5kr/8/8/8/8/8/8/R5KR w HAha - 0 1",
    "3rkr2/3ppp2/8/8/8/8/3PPP2/3RKR2 w FDfd - 0 1",
    "7k/8/8/8/8/8/8/qRK5 w B - 0 1",
});

std::string read_whole(formats::Source& source) {
  std::string text;
  const formats::Buffers buffers;
  for (formats::Block block; !(block = source.read(buffers, 64 << 10)).empty();)
    text += block.view();
  normalise_line_ends(text);
  return text;
}

}  // namespace

std::vector<Position> tricky_positions(bool with_chess960) {
  std::vector<Position> positions;
  for (const std::string_view fen : kTrickyFens) {
    const formats::ParsedFen parsed = formats::parse_fen(fen);
    if (!parsed.errors.empty()) throw Failure(parsed.errors[0].at({std::string(fen)}));
    if (with_chess960 || !parsed.position.chess960) positions.push_back(parsed.position);
  }
  return positions;
}

std::vector<Position> reachable_positions(std::uint64_t seed, std::size_t count,
                                          bool with_chess960) {
  constexpr std::size_t kDraw = 256;
  constexpr std::uint64_t kSeedStep = 0x9e3779b97f4a7c15;  // so that near seeds share no draws
  std::vector<Position> positions;
  for (; positions.size() < count; seed += kSeedStep) {
    for (const Position& position : random_positions(seed, kDraw)) {
      const bool is_reachable = formats::parse_fen(formats::to_fen(position)).warnings.empty();
      if (is_reachable && (with_chess960 || !position.chess960)) positions.push_back(position);
    }
  }
  positions.resize(count);
  return positions;
}

std::vector<Position> read_suite(formats::Inputs& inputs, bool chess960) {
  std::vector<Position> positions;
  while (const auto source = inputs.next()) {
    const std::string whole = read_whole(*source);
    std::string_view text = whole;
    for (std::uint64_t line = 1; !text.empty(); ++line) {
      const std::string_view content = formats::content_of(formats::take_line(text));
      if (formats::is_remark(content)) continue;
      const formats::ParsedFen parsed = formats::parse_fen(content, chess960);
      if (!parsed.errors.empty()) throw Failure(parsed.errors[0].at({source->name(), line}));
      positions.push_back(parsed.position);
    }
  }
  if (positions.empty()) throw Error("the suite holds no positions");
  return positions;
}

}  // namespace gridmate::jobs
