#include "host/formats/fen.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <optional>

#include "core/setup.hpp"
#include "host/formats/diagnostic.hpp"
#include "host/formats/epd.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {
namespace {

static_assert(std::endian::native == std::endian::little, "a rank is read as one 64-bit word");

// The placement is spread over one cell a square and one a slash, then gathered rank by rank.
// A cell holds a Piece and these bits.
constexpr std::uint8_t kWhiteCell = 8;
constexpr std::uint8_t kSlashCell = 16;
constexpr std::size_t kCells = 8 * 9 - 1;

struct Symbol {
  std::uint8_t cell = 0;
  std::uint8_t width = 0;  ///< 0 for a character that is no part of a placement
};

constexpr auto kSymbols = [] {
  std::array<Symbol, 256> symbols{};
  constexpr std::string_view kLetters = " rbqp nk";
  for (const std::uint8_t piece : {1, 2, 3, 4, 6, 7}) {
    symbols[kLetters[piece]] = {piece, 1};
    symbols[kLetters[piece] - 'a' + 'A'] = {static_cast<std::uint8_t>(piece | kWhiteCell), 1};
  }
  for (std::uint8_t run = 1; run <= 8; ++run) symbols['0' + run] = {0, run};
  symbols['/'] = {kSlashCell, 1};
  return symbols;
}();

/// Bit `plane` of each of eight cells, as one byte.
constexpr Bitboard gather(std::uint64_t cells, int plane) {
  return (((cells >> plane) & kFileA) * 0x0102040810204080) >> 56;
}

constexpr bool is_separator(char c) { return is_blank(c) || c == '_'; }
constexpr bool ends_field(char c) {
  return is_separator(c) || c == ';' || c == ',' || c == '"' || c == '\'' || c == '\xc2';
}

/// Reads the fields of a FEN from the front of a text. Each step says whether it succeeded.
class FenScanner {
 public:
  FenScanner(std::string_view text, ParsedFen& parsed) : text_(text), parsed_(parsed) {}

  bool scan(Setup& setup) {
    skip_preamble();
    if (!placement(setup.board) || !turn(setup.turn)) return false;
    if (!at_field()) {
      parsed_.warning = "short_fen: no castling and en passant fields, so none are allowed";
    } else if (!castling(setup) || (at_field() && !en_passant(setup.en_passant))) {
      return false;
    }
    return counters(setup);
  }

  bool at_placement() {
    skip_preamble();
    const std::string_view field = peek_field();
    return std::ranges::count(field, '/') >= 6 && field.find(':') == std::string_view::npos;
  }

 private:
  bool fail(std::string_view cause) {
    parsed_.error = std::string("bad_fen: ").append(cause);
    return false;
  }

  bool reject(std::string_view what, std::string_view field) {
    return fail(excerpt(field).append(" is not ").append(what));
  }

  /// Moves to the next field, and says whether there is one.
  bool at_field() {
    do {
      while (!text_.empty() && is_separator(text_[0])) text_.remove_prefix(1);
    } while (consume(text_, kNoBreakSpace));
    return !text_.empty() && !ends_field(text_[0]);
  }

  std::string_view peek_field() const {
    std::size_t length = 0;
    while (length < text_.size() && !ends_field(text_[length])) ++length;
    return {text_.data(), length};
  }

  std::string_view take_field() {
    const std::string_view field = peek_field();
    text_.remove_prefix(field.size());
    return field;
  }

  static bool is_dash(std::string_view field) { return consume_dash(field) && field.empty(); }

  void skip_preamble() {
    at_field();
    if (consume(text_, kByteOrderMark)) at_field();
    if (consume(text_, "\"") || consume(text_, "'")) at_field();
    if (consume(text_, "position ")) at_field();
    if (consume(text_, "fen ") || consume(text_, "FEN ") || consume(text_, "FEN:") ||
        consume(text_, "Fen:") || consume(text_, "fen:")) {
      at_field();
    }
  }

  bool placement(Board& board) {
    std::array<std::uint8_t, kCells + 9> cells{};
    std::size_t filled = 0;
    std::size_t length = 0;
    for (; length < text_.size() && filled < kCells; ++length) {
      const Symbol symbol = kSymbols[static_cast<unsigned char>(text_[length])];
      if (symbol.width == 0) break;
      cells[filled] = symbol.cell;
      filled += symbol.width;
    }

    std::uint64_t squares = 0;
    unsigned slashes = kSlashCell;
    cells[kCells] = kSlashCell;
    for (std::size_t row = 0; row < 8; ++row) {
      std::uint64_t rank = 0;
      std::memcpy(&rank, &cells[9 * row], sizeof rank);
      squares |= rank;
      slashes &= cells[9 * row + 8];
      board.straight = board.straight << 8 | gather(rank, 0);
      board.diagonal = board.diagonal << 8 | gather(rank, 1);
      board.special = board.special << 8 | gather(rank, 2);
      board.mover = board.mover << 8 | gather(rank, 3);
    }
    if (filled != kCells || !slashes || (squares & kFileA * kSlashCell) ||
        (length < text_.size() && !ends_field(text_[length]))) {
      return explain_placement();
    }
    text_.remove_prefix(length);
    return true;
  }

  bool explain_placement() {
    const std::string_view field = peek_field();
    const auto ranks = std::ranges::count(field, '/') + 1;
    if (ranks == 1) return text_.empty() ? fail("no position") : reject("a position", text_);
    if (field.find_first_of("[~") != std::string_view::npos) {
      parsed_.error = "unsupported_variant: the position has pockets, as in crazyhouse";
      return false;
    }
    if (ranks != 8) return fail("the board has " + std::to_string(ranks) + " ranks");
    int rank = 8;
    int squares = 0;
    for (std::size_t i = 0; i < field.size() && (field[i] != '/' || squares == 8); ++i) {
      const int width = kSymbols[static_cast<unsigned char>(field[i])].width;
      if (width == 0) return reject("a rank", field.substr(i, field.find('/', i) - i));
      rank -= field[i] == '/';
      squares = field[i] == '/' ? 0 : squares + width;
    }
    return fail("rank " + std::to_string(rank) + " has " + std::to_string(squares) + " squares");
  }

  bool turn(Color& color) {
    if (!at_field()) return fail("no side to move");
    const std::string_view field = take_field();
    const char letter = field.size() == 1 ? to_lower(field[0]) : '?';
    color = letter == 'w' ? Color::kWhite : Color::kBlack;
    return letter == 'w' || letter == 'b' || reject("a side to move (w or b)", field);
  }

  bool castling(Setup& setup) {
    const std::string_view field = take_field();
    if (is_dash(field)) return true;
    for (const char c : field) {
      const char letter = to_lower(c);
      const int rank = c == letter ? 7 : 0;
      if (letter == 'k' || letter == 'q') {
        setup.castling_sides |= bit(square_at(letter == 'k' ? 7 : 0, rank));
      } else if (letter >= 'a' && letter <= 'h') {
        setup.castling_files |= bit(square_at(letter - 'a', rank));
      } else if (c != '-') {
        return reject("a castling field", field);
      }
    }
    return true;
  }

  bool en_passant(Square& square) {
    const std::string_view field = take_field();
    if (is_dash(field)) return true;
    const char file = to_lower(field[0]);
    if (field.size() != 2 || file < 'a' || file > 'h' || field[1] < '1' || field[1] > '8') {
      return reject("an en passant square", field);
    }
    square = square_at(file - 'a', field[1] - '1');
    return true;
  }

  /// Whether the next field is meant as a number. Some data sets put a game's result there.
  bool at_number() {
    if (!at_field()) return false;
    const std::size_t sign = text_.size() > 1 && text_[0] == '-';
    return is_digit(text_[sign]) && !text_.starts_with("1-0") && !text_.starts_with("0-1") &&
           !text_.starts_with("1/2");
  }

  bool number(std::string_view field, std::string_view what, unsigned most, unsigned& value) {
    const auto [end, failure] = std::from_chars(field.data(), field.data() + field.size(), value);
    return (failure == std::errc{} && end == field.data() + field.size() && value <= most) ||
           reject(std::string(what) + " from 0 to " + std::to_string(most), field);
  }

  bool counters(Setup& setup) {
    std::optional<std::string_view> clock;
    std::optional<std::string_view> move;
    if (at_number()) clock = take_field();
    if (clock && at_number()) move = take_field();
    at_field();
    if (text_.starts_with('"') || text_.starts_with('\'')) text_.remove_prefix(1);
    parsed_.operations = trim(text_);
    if (parsed_.operations.starts_with("moves ")) {
      return fail("moves follow the position: give them as a PGN game");
    }
    if (!clock) clock = find_operation(parsed_.operations, "hmvc");
    if (!move) move = find_operation(parsed_.operations, "fmvn");

    unsigned halfmoves = 0;
    unsigned fullmoves = 1;
    if ((clock && !number(*clock, "a halfmove clock", kMaxHalfmoveClock, halfmoves)) ||
        (move && !number(*move, "a move number", kMaxFullmoveNumber, fullmoves))) {
      return false;
    }
    setup.halfmove_clock = static_cast<std::uint16_t>(halfmoves);
    setup.fullmove_number = std::max(fullmoves, 1U);
    return true;
  }

  std::string_view text_;
  ParsedFen& parsed_;
};

std::string_view describe(Flaw flaw) {
  switch (flaw) {
    case Flaw::kKingCount: return "king_count: each side needs exactly one king";
    case Flaw::kPawnOnBackRank: return "pawn_on_back_rank: a pawn stands on rank 1 or 8";
    case Flaw::kWaiterInCheck: return "opposite_check: the side that is not to move is in check";
    case Flaw::kNone: break;
  }
  return {};
}

void warn_of(const Validation& validation, std::string& warning) {
  const Oddities& oddities = validation.oddities;
  if (oddities.stale_castling) {
    add_warning(warning, "stale_castling: dropped a right whose king or rook is not at home");
    if (!validation.position.chess960) warning += " (for Chess960, use --chess960)";
  }
  if (oddities.stale_en_passant) {
    add_warning(warning, "stale_en_passant: dropped a square that no pawn has just passed");
  }
  if (oddities.excess_material) {
    add_warning(warning, "excess_material: more pieces than promotions allow");
  }
  if (oddities.impossible_check) {
    add_warning(warning, "impossible_check: no move can have given this check");
  }
}

}  // namespace

bool resembles_fen(std::string_view text) {
  ParsedFen unused;
  return FenScanner(text, unused).at_placement();
}

ParsedFen parse_fen(std::string_view text, bool chess960) {
  ParsedFen parsed;
  Setup setup{.chess960 = chess960};
  if (!FenScanner(text, parsed).scan(setup)) {
    parsed.warning.clear();
    return parsed;
  }
  const Validation validation = validate(setup);
  parsed.position = validation.position;
  if (validation.flaw != Flaw::kNone) parsed.error = describe(validation.flaw);
  if (validation.oddities != Oddities{}) warn_of(validation, parsed.warning);
  return parsed;
}

}  // namespace gridmate::formats
