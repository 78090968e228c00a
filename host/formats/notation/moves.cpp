#include "host/formats/notation/moves.hpp"
#include <algorithm>
#include <array>
#include "core/rules/move_list.hpp"
#include "core/rules/notation.hpp"
#include "core/text/spell_move.hpp"

namespace gridmate::formats {
namespace {

bool skip_dash(const char*& text) {
  return skip(text, "-") || skip(text, "\xe2\x80\x93") || skip(text, "\xe2\x80\x94") ||
         skip(text, "\xe2\x80\x91") || skip(text, "\xe2\x88\x92") || skip(text, "\x96");
}

/// An English letter, or one of the figurines U+2654 to U+265F.
Piece take_piece(const char*& text) {
  if (text[0] == '\xe2' && text[1] == '\x99' && text[2] >= '\x94' && text[2] <= '\x9f') {
    text += 3;
    return piece_of("KQRBNP"[(text[-1] - '\x94') % 6]);
  }
  const Piece piece = piece_of(*text);
  text += piece != Piece::kNone;
  return piece;
}

/// "=Q", "Q", "q", "/Q" or "(Q)".
Piece take_promotion(const char*& text) {
  const char* at = text;
  const bool bracketed = skip(at, "(");
  if (!bracketed && !skip(at, "=")) skip(at, "/");
  Piece piece = take_piece(at);
  if (piece == Piece::kNone && is_letter(*at)) piece = piece_of(static_cast<char>(*at++ & ~0x20));
  if (piece == Piece::kNone || piece == Piece::kPawn || piece == Piece::kKing ||
      (bracketed && !skip(at, ")"))) {
    return Piece::kNone;
  }
  text = at;
  return piece;
}

const char* parse_ordinary(const char* text, MoveToken& token) {
  Piece piece = take_piece(text);
  int from_file = is_file(*text) ? *text++ - 'a' : MoveToken::kAny;
  int from_rank = is_rank(*text) ? *text++ - '1' : MoveToken::kAny;
  const bool whole_square = from_file != MoveToken::kAny && from_rank != MoveToken::kAny;

  const char* target = text + (*text == 'x' || *text == '-' || *text == ':');
  if (static_cast<unsigned char>(*text) > 0x7f && !skip_dash(target)) skip(target, "\xc3\x97");
  Square to = 0;
  if (is_square(target)) {
    to = square_named(target);
    text = target + 2;
    if (piece == Piece::kNone && from_file == MoveToken::kAny) return nullptr;
    if (piece == Piece::kNone && !whole_square) piece = Piece::kPawn;
  } else if (whole_square) {
    to = square_at(from_file, from_rank);
    if (piece == Piece::kNone) piece = Piece::kPawn;
    if (piece != Piece::kPawn) from_file = MoveToken::kAny;  // "e4" is no capture
    from_rank = MoveToken::kAny;
  } else {
    return nullptr;
  }
  const Piece promotion = *text == ' ' ? Piece::kNone : take_promotion(text);
  token = {.to = static_cast<std::uint8_t>(to),
           .from_file = static_cast<std::uint8_t>(from_file),
           .from_rank = static_cast<std::uint8_t>(from_rank),
           .piece = piece,
           .promotion = promotion};
  return text;
}

const char* parse_castling_or_null(const char* text, MoveToken& token) {
  if (skip(text, "--") || skip(text, "Z0") || skip(text, "0000") || skip(text, "@@@@")) {
    token = {.kind = MoveToken::kNull};
    return *text == '-' || *text == '+' ? nullptr : text;
  }
  const char ring = *text++;
  if (ring != 'O' && ring != 'o' && ring != '0') return nullptr;
  int rings = 1;
  for (const char* next = text; rings < 3 && (skip_dash(next) || ring != '0') && *next == ring;) {
    text = ++next;
    ++rings;
  }
  token = {.kind = rings == 2 ? MoveToken::kKingside : MoveToken::kQueenside};
  return rings > 1 ? text : nullptr;
}

/// Either may be glued to a move, whose rank has one digit.
bool starts_result_or_number(const char* text) {
  if (stands_at(text, "1-0") || stands_at(text, "0-1") || stands_at(text, "1/2")) return true;
  while (is_digit(*text)) ++text;
  return *text == '.';
}

}  // namespace

const char* parse_move(const char* text, MoveToken& token) {
  const char* end = parse_ordinary(text, token);
  if (!end) end = parse_castling_or_null(text, token);
  if (!end || *end == ' ') return end;
  if (!skip(end, "e.p.")) skip(end, "ep");
  while (*end == '+' || *end == '#' || *end == '!' || *end == '?') ++end;
  if (is_digit(*end)) return starts_result_or_number(end) ? end : nullptr;
  return is_letter(*end) || *end == '@' ? nullptr : end;
}

std::optional<MoveToken> token_of(std::string_view text) {
  const std::string line = std::string(text) + "\n";
  MoveToken token;
  if (parse_move(line.data(), token) != &line.back()) return std::nullopt;
  return token;
}

bool starts_with_move(std::string_view text) {
  const std::size_t start = text.find_first_not_of("0123456789. \t");
  if (start == std::string_view::npos) return false;
  const std::string word = std::string(text.substr(start, 16)) + "\n";
  MoveToken token;
  const char* end = parse_move(word.data(), token);
  return end != nullptr && (is_blank(*end) || *end == '{');
}

std::size_t play_tokens(Position& position, std::span<const MoveToken> tokens) {
  for (std::size_t ply = 0; ply < tokens.size(); ++ply) {
    const Resolution found = resolve(position, tokens[ply]);
    if (found.fault != MoveFault::kNone) return ply;
    position = play(position, found.move);
  }
  return tokens.size();
}

std::string to_san(const Position& position, Move move) {
  std::array<char, kMaxMoveLength> text{};
  Pen pen{text.data()};
  spell_san(pen, position, move);
  return {text.data(), pen.at};
}

std::string to_uci(const Position& position, Move move) {
  std::array<char, kMaxMoveLength> text{};
  Pen pen{text.data()};
  spell_uci(pen, position, move);
  return {text.data(), pen.at};
}

std::optional<Move> parse_uci(const Position& position, std::string_view text) {
  Position as_chess960 = position;
  as_chess960.chess960 = true;
  for (const Move move : MoveList(position.board)) {
    if (equal_ignoring_case(text, to_uci(position, move)) ||
        equal_ignoring_case(text, to_uci(as_chess960, move))) {
      return move;
    }
  }
  return std::nullopt;
}

std::vector<std::string> uci_names(const Position& position) {
  std::vector<std::string> names;
  for (const Move move : MoveList(position.board)) names.push_back(to_uci(position, move));
  std::ranges::sort(names);
  return names;
}

}  // namespace gridmate::formats
