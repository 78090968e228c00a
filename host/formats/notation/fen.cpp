#include "host/formats/notation/fen.hpp"

#include <array>

#include "core/board/setup.hpp"
#include "core/rules/replay.hpp"
#include "core/text/epd.hpp"
#include "core/text/spell_fen.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {
namespace {

constexpr bool is_separator(char c) { return is_blank(c) || c == '_'; }

bool ends_field(char c) {
  static constexpr auto kEnds = [] {
    std::array<bool, 256> ends{};
    for (std::size_t code = 0; code < ends.size(); ++code) {
      const auto byte = static_cast<char>(code);
      ends[code] =
          is_separator(byte) || std::string_view(";,\"'\xc2").find(byte) != std::string::npos;
    }
    return ends;
  }();
  return kEnds[static_cast<unsigned char>(c)];
}

/// Whether all that follows a FEN is as many words as it lacks counters, and no known operation.
bool are_bad_counters(std::string_view rest, int missing) {
  if (rest.empty() || rest.find_first_of(";\"") != kNowhere) return false;
  const std::string_view first(rest.begin(), std::ranges::find_if(rest, is_blank));
  const std::string_view second = trim(rest.substr(first.size()));
  if (second.empty() != (missing == 1) || std::ranges::any_of(second, is_blank)) return false;
  if (!is_letter(first[0])) return first[0] == '-' || first[0] == '?' || first[0] == '+';
  const bool is_numbered = first.size() > 1 && is_digit(first[1]);  // as D5, c0 and v1 are
  return !is_numbered &&
         !is_among(first,
                   "acd acn acs am bm ce dm eco fmvn hmvc id nic noop pm pv rc resign sm tcgs tcri "
                   "tcsi best bestmove cp depth eval label mate move name nodes result score ");
}

/// Reads the fields of a FEN from the front of a text. Each step says whether it succeeded.
class FenScanner {
 public:
  FenScanner(std::string_view text, ParsedFen& parsed) : text_(text), parsed_(parsed) {}

  bool scan(Setup& setup) {
    if (!placement(setup.board)) return false;
    if (!turn(setup.turn)) return false;
    if (!at_field()) {
      parsed_.warnings = {{"short_fen", "no castling and en passant fields, so none are allowed"}};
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
  [[gnu::cold]] bool fail(Phrase cause) {
    parsed_.errors = {{"bad_fen", std::move(cause)}};
    return false;
  }

  [[gnu::cold]] bool reject(std::string_view what, std::string_view field) {
    return fail(excerpt(field).append(" is not ").append(what));
  }

  [[gnu::cold]] bool lacks_a_field() {
    return fail("the castling or the en passant field is empty: write - for none");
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

  static bool is_dash(std::string_view field) {
    return field == "-" || (consume_dash(field) && field.empty());
  }

  void skip_preamble() {
    at_field();
    if (consume(text_, kUtf8Mark)) at_field();
    if (consume(text_, "\"") || consume(text_, "'") || consume_curly_quote(text_)) at_field();
    if (consume(text_, "position ")) at_field();
    if (consume(text_, "fen ") || consume(text_, "FEN ") || consume(text_, "FEN:") ||
        consume(text_, "Fen:") || consume(text_, "fen:")) {
      at_field();
    }
  }

  bool placement(Board& board) {
    // Nearly always, it is just what comes before the first space.
    std::string_view field = text_.substr(0, text_.find(' '));
    if (!parse_placement(field, board)) {
      skip_preamble();
      field = peek_field();
      if (!parse_placement(field, board)) {
        parsed_.errors = {placement_error(field, text_)};
        return false;
      }
    }
    text_.remove_prefix(field.size());
    return true;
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
    if (is_digit(field.back())) return lacks_a_field();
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
    if (is_digit(field[0])) return lacks_a_field();
    const char file = to_lower(field[0]);
    if (field.size() != 2 || file < 'a' || file > 'h' || field[1] < '1' || field[1] > '8') {
      return reject("an en passant square", field);
    }
    square = square_at(file - 'a', field[1] - '1');
    return true;
  }

  /// The next field, if it is meant as a number. Some data sets put a game's result there.
  std::string_view take_number() {
    if (!at_field()) return {};
    const std::string_view field = peek_field();
    if (!is_digit(field[field.size() > 1 && field[0] == '-'])) return {};
    if (field.size() > 2 && (field == "1-0" || field == "0-1" || field.starts_with("1/2")))
      return {};
    text_.remove_prefix(field.size());
    return field;
  }

  /// An empty field leaves `value` alone.
  bool number(std::string_view field, const char* what, unsigned most, unsigned& value) {
    if (field.empty()) return true;
    std::uint64_t sum = 0;
    for (const char c : field) {
      sum = 10 * sum + (c - '0');
      if (!is_digit(c) || sum > most) return reject_number(field, what, most);
    }
    value = static_cast<unsigned>(sum);
    return true;
  }

  [[gnu::cold]] bool reject_number(std::string_view field, const char* what, unsigned most) {
    return reject(std::string(what) + " from 0 to " + std::to_string(most), field);
  }

  bool counters(Setup& setup) {
    std::string_view clock = take_number();
    std::string_view move = clock.empty() ? clock : take_number();
    if (!text_.empty()) {
      at_field();
      if (text_.starts_with('"') || text_.starts_with('\'')) text_.remove_prefix(1);
      const std::string_view operations = parsed_.operations = trim(text_);
      if (operations.size() > 3 && operations[0] == '+' && operations[2] == '+') {
        parsed_.errors = {{"unsupported_variant", "the position counts checks, as in three-check"}};
        return false;
      }
      if (move.empty() && are_bad_counters(operations, clock.empty() ? 2 : 1)) {
        return fail(excerpt(operations) +
                    " stands for the counters, but is no number; an EPD "
                    "operation ends in ';'");
      }
      if (clock.empty()) clock = find_operation(operations, "hmvc").value_or("");
      if (move.empty()) move = find_operation(operations, "fmvn").value_or("");
    }

    unsigned halfmoves = 0;
    unsigned fullmoves = 1;
    if (!number(clock, "a halfmove clock", kMaxHalfmoveClock, halfmoves) ||
        !number(move, "a move number", kMaxFullmoveNumber, fullmoves)) {
      return false;
    }
    setup.halfmove_clock = static_cast<std::uint16_t>(halfmoves);
    setup.fullmove_number = std::max(fullmoves, 1U);
    return true;
  }

  std::string_view text_;
  ParsedFen& parsed_;
};

Diagnostic describe(Flaw flaw) {
  switch (flaw) {
    case Flaw::kKingCount: return {"king_count", "each side needs exactly one king"};
    case Flaw::kPawnOnBackRank: return {"pawn_on_back_rank", "a pawn stands on rank 1 or 8"};
    case Flaw::kWaiterInCheck:
      return {"opposite_check", "the side that is not to move is in check"};
    case Flaw::kNone: break;
  }
  return {};
}

void warn_of(const Validation& validation, Diagnostics& warnings) {
  const Oddities& oddities = validation.oddities;
  if (oddities.stale_castling) {
    warnings.push_back({"stale_castling", "dropped a right whose king or rook is not at home"});
    if (!validation.position.chess960)
      warnings.back().cause += " (for Chess960, use " + OptionName{"chess960"} + ")";
  }
  if (oddities.stale_en_passant) {
    warnings.push_back({"stale_en_passant", "dropped a square that no pawn has just passed"});
  }
  if (oddities.excess_material) {
    warnings.push_back({"excess_material", "more pieces than promotions allow"});
  }
  if (oddities.impossible_check) {
    warnings.push_back({"impossible_check", "no move can have given this check"});
  }
}

ParsedFen parse_start(std::string_view text, bool chess960) {
  ParsedFen parsed;
  Setup setup{.chess960 = chess960};
  if (!FenScanner(without_last_curly_quote(text), parsed).scan(setup)) {
    parsed.warnings.clear();
    return parsed;
  }
  const Validation validation = validate(setup);
  parsed.position = validation.position;
  if (validation.flaw != Flaw::kNone) parsed.errors = {describe(validation.flaw)};
  if (validation.oddities.any()) warn_of(validation, parsed.warnings);
  if (validation.oddities.stale_castling) {
    setup.chess960 = true;
    parsed.needs_chess960 = validate(setup).position.board != parsed.position.board;
  }
  return parsed;
}

void play_line(std::string_view moves, ParsedFen& parsed) {
  std::vector<Position> trail{parsed.position};
  while (!(moves = trim(moves)).empty()) {
    const std::string_view word(moves.begin(), std::ranges::find_if(moves, is_blank));
    moves.remove_prefix(word.size());
    parsed.errors = play_moves(std::array{std::string(word)}, parsed.position);
    if (!parsed.errors.empty()) return;
    if (trail.size() > kMaxPlies) {
      parsed.errors = {{"too_many_plies", "more than " + std::to_string(kMaxPlies)}};
      return;
    }
    trail.push_back(parsed.position);
  }
  if (occurrences(trail, static_cast<int>(trail.size()) - 1) >= 3) {
    parsed.warnings.push_back(
        {"history_dropped", "the moves repeat their last position, which only a game can show"});
  }
}

}  // namespace

StartAndMoves split_at_moves(std::string_view text) {
  constexpr std::string_view kWord = "moves";
  StartAndMoves parts{text};
  const std::size_t at = text.substr(0, text.find(';')).find(kWord);
  const std::size_t end = at + kWord.size();
  if (at != kNowhere && at > 0 && is_blank(text[at - 1]) &&
      (end == text.size() || is_blank(text[end]))) {
    const std::string_view moves = text.substr(end, text.find(';') - end);
    parts = {trim(text.substr(0, at)), moves, text.substr(end + moves.size())};
  }
  if (parts.start == "startpos" || parts.start == "position startpos")
    parts.start = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
  // Within an operation, it is just a word.
  return parts.moves.data() == nullptr || parse_start(parts.start, false).operations.empty()
             ? parts
             : StartAndMoves{text};
}

Diagnostics play_moves(std::span<const std::string> moves, Position& position) {
  for (const std::string& text : moves) {
    const std::optional<Move> move = parse_uci(position, text);
    if (!move)
      return {{"illegal_move", excerpt(text) + " is not a legal UCI move in " + to_fen(position)}};
    position = play(position, *move);
  }
  return {};
}

bool resembles_fen(std::string_view text) {
  ParsedFen unused;
  return FenScanner(text, unused).at_placement() || text.starts_with("position startpos") ||
         text.starts_with("startpos moves");
}

ParsedFen parse_fen(std::string_view text, bool chess960) {
  const StartAndMoves parts = split_at_moves(text);
  ParsedFen parsed = parse_start(parts.start, chess960);
  if (parts.moves.data() == nullptr || !parsed.errors.empty()) return parsed;
  parsed.operations = parts.operations;
  play_line(parts.moves, parsed);
  return parsed;
}

ParsedFen parse_root(std::string_view text, bool chess960) {
  ParsedFen parsed = parse_fen(text, chess960);
  if (!parsed.needs_chess960) return parsed;
  ParsedFen shuffled = parse_fen(text, true);
  // Rights that do not all fit Chess960 either have just been left standing.
  if (std::ranges::count(shuffled.warnings, "stale_castling", &Diagnostic::code) > 0) return parsed;
  shuffled.warnings.push_back({"read_as_chess960", "only Chess960 can have these castling rights"});
  return shuffled;
}

std::string to_fen(const Position& position) {
  std::array<char, kMaxFenLength> text{};
  Pen pen{text.data()};
  spell_fen(pen, position);
  return {text.data(), pen.at};
}

}  // namespace gridmate::formats
