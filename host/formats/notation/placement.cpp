#include "host/formats/notation/fen.hpp"

#include <algorithm>
#include <array>

#include "host/formats/simd.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {
namespace {

// The placement is spread over one cell a square and one a slash, then gathered two ranks at a
// time. A cell holds a Piece and these bits.
constexpr std::uint8_t kWhiteCell = 8;
constexpr std::uint8_t kSlashCell = 16;
constexpr std::uint8_t kNoSquareCell = 128;
constexpr std::size_t kCells = 8 * 9 - 1;

struct Symbol {
  std::uint8_t cell = kNoSquareCell;
  std::uint8_t width = 1;
};

constexpr auto kSymbols = [] {
  std::array<Symbol, 256> symbols{};
  constexpr std::string_view kLetters = " rbqp nk";
  for (const std::uint8_t piece : {1, 2, 3, 4, 6, 7}) {
    symbols[kLetters[piece]] = {piece, 1};
    symbols[kLetters[piece] - 'a' + 'A'] = {static_cast<std::uint8_t>(piece | kWhiteCell), 1};
  }
  for (std::uint8_t run = 1; run <= 8; ++run) symbols['0' + run] = {0, run};
  symbols['/'] = {kSlashCell | kNoSquareCell, 1};
  return symbols;
}();

const Symbol& symbol_of(char c) { return kSymbols[static_cast<unsigned char>(c)]; }

}  // namespace

bool parse_placement(std::string_view field, Board& board) {
  if (field.size() > kCells) return false;
  std::array<std::uint8_t, 8 * kCells> cells;
  std::fill_n(cells.begin(), kCells + 1, 0);
  std::uint8_t* next = cells.data();
#pragma GCC unroll 8
  for (const char c : field) {
    const Symbol& symbol = symbol_of(c);
    *next = symbol.cell;
    next += symbol.width;
  }
  if (next != &cells[kCells]) return false;
  *next = kSlashCell;

  Board gathered;
  Words all{};
  unsigned slashes = kSlashCell;
#pragma GCC unroll 4
  for (std::size_t row = 0; row < 8; row += 2) {
    const Words ranks{load<Bitboard>(&cells[9 * row + 9]), load<Bitboard>(&cells[9 * row])};
    all |= ranks;
    slashes &= cells[9 * row + 8] & cells[9 * row + 17];
    gathered.straight = gathered.straight << 16 | top_bits(ranks << 7);
    gathered.diagonal = gathered.diagonal << 16 | top_bits(ranks << 6);
    gathered.special = gathered.special << 16 | top_bits(ranks << 5);
    gathered.mover = gathered.mover << 16 | top_bits(ranks << 4);
  }
  board = gathered;
  return slashes && !top_bits(all);
}

Diagnostic placement_error(std::string_view field, std::string_view text) {
  const auto bad = [](std::string cause) { return Diagnostic{"bad_fen", std::move(cause)}; };
  const auto ranks = std::ranges::count(field, '/') + 1;
  if (ranks == 1) return bad(excerpt(text) + " is not a position");
  if (field.find_first_of("[~") != std::string_view::npos) {
    return {"unsupported_variant", "the position has pockets, as in crazyhouse"};
  }
  if (ranks != 8) return bad("the board has " + std::to_string(ranks) + " ranks");
  for (int rank = 8;; --rank) {
    const std::string_view row = field.substr(0, field.find('/'));
    const std::string named = "rank " + std::to_string(rank);
    std::size_t squares = 0;
    for (const char c : row) {
      if (symbol_of(c).cell == kNoSquareCell)
        return bad(named + " has an unknown sign: " + excerpt(row));
      squares += symbol_of(c).width;
    }
    if (squares != 8 || rank == 1)
      return bad(named + " has " + std::to_string(squares) + " squares");
    field.remove_prefix(row.size() + 1);
  }
}

}  // namespace gridmate::formats
