#pragma once

// These take legal moves, or kNullMove.

#include "core/rules/notation.hpp"
#include "core/text/letters.hpp"
#include "core/text/pen.hpp"

namespace gridmate {

/// As in "Qa1xh8#".
inline constexpr std::size_t kMaxMoveLength = 7;
inline constexpr std::size_t kMoveAndSpace = kMaxMoveLength + 1;

/// As in "e7e8q". Castling is "e1g1", or in Chess960 king takes rook.
template <class Out>
GM_INLINE void spell_uci(Out& out, const Position& position, Move move) {
  if (move == kNullMove) return out.put("0000"sv);
  const Square to = written_target(position, move);
  spell_square(out, position.oriented(move.from()));
  spell_square(out, position.oriented(to));
  if (move.promotion() != Piece::kNone) out.put(to_lower(letter_of(move.promotion())));
}

template <class Out>
GM_INLINE void spell_san(Out& out, const Position& position, Move move) {
  const MoveToken token = shortest_token(position, move);
  if (token.kind == MoveToken::kNull) {
    out.put("--"sv);
  } else if (token.kind != MoveToken::kOrdinary) {
    out.put(token.kind == MoveToken::kKingside ? "O-O"sv : "O-O-O"sv);
  } else {
    const bool pawn = token.piece == Piece::kPawn;
    const bool captures = is_capture(position.board, move);
    out.put_if(!pawn, letter_of(token.piece));
    out.put_if(pawn ? captures : token.from_file != MoveToken::kAny,
               static_cast<char>('a' + token.from_file));
    out.put_if(token.from_rank != MoveToken::kAny, static_cast<char>('1' + token.from_rank));
    out.put_if(captures, 'x');
    spell_square(out, token.to);
    if (token.promotion != Piece::kNone) {
      out.put('=');
      out.put(letter_of(token.promotion));
    }
  }
  const Board next = play(position, move).board;
  if (checkers(next)) out.put(count_moves(next) == 0 ? '#' : '+');
}

enum class Notation : std::uint8_t { kUci, kSan };

/// As in "e4 e5 Nf3". It takes up to kMoveAndSpace for each move.
template <Notation N, class Out>
GM_INLINE void spell_main_line(Out& out, Position position, std::span<const MoveToken> tokens) {
  for (std::size_t ply = 0; ply < tokens.size(); ++ply) {
    const Move move = resolve(position, tokens[ply]).move;
    if (ply > 0) out.put(' ');
    if constexpr (N == Notation::kUci) {
      spell_uci(out, position, move);
    } else {
      spell_san(out, position, move);
    }
    position = play(position, move);
  }
}

/// Gives the text, which it has put in `room`.
GM_OUTLINED std::string_view main_line_in(char* room, Notation notation, const Position& start,
                                          std::span<const MoveToken> tokens) {
  Pen pen{room};
  if (notation == Notation::kUci) {
    spell_main_line<Notation::kUci>(pen, start, tokens);
  } else {
    spell_main_line<Notation::kSan>(pen, start, tokens);
  }
  return text_between(room, pen.at);
}

}  // namespace gridmate
