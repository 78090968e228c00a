#pragma once

#include "core/rules/labels.hpp"
#include "core/text/letters.hpp"

namespace gridmate::plain {
namespace detail {

GM_INLINE const char* scan_castling(const char* at, MoveToken& token) {
  if (!skip(at, "O-O"sv)) return nullptr;
  token = {.kind = skip(at, "-O"sv) ? MoveToken::kQueenside : MoveToken::kKingside};
  return at;
}

GM_INLINE const char* scan_ordinary(const char* at, MoveToken& token) {
  Piece piece = piece_of(*at);
  at += piece != Piece::kNone;
  int file = is_file(*at) ? *at++ - 'a' : MoveToken::kAny;
  int rank = is_rank(*at) ? *at++ - '1' : MoveToken::kAny;
  const bool whole_square = file != MoveToken::kAny && rank != MoveToken::kAny;
  if (piece == Piece::kNone && file == MoveToken::kAny) return nullptr;

  Square to = 0;
  if (const char* const target = at + (*at == 'x'); is_square(target)) {
    to = square_named(target);
    at = target + 2;
    if (piece == Piece::kNone && !whole_square) piece = Piece::kPawn;
  } else if (whole_square) {
    to = square_at(file, rank);
    if (piece == Piece::kNone) piece = Piece::kPawn;
    if (piece != Piece::kPawn) file = MoveToken::kAny;  // "e4" is no capture
    rank = MoveToken::kAny;
  } else {
    return nullptr;
  }

  Piece promotion = Piece::kNone;
  if (skip(at, '=')) {
    promotion = piece_of(*at++);
    if (promotion == Piece::kNone || promotion == Piece::kPawn || promotion == Piece::kKing) {
      return nullptr;
    }
  }
  token = {.to = static_cast<std::uint8_t>(to),
           .from_file = static_cast<std::uint8_t>(file),
           .from_rank = static_cast<std::uint8_t>(rank),
           .piece = piece,
           .promotion = promotion};
  return at;
}

}  // namespace detail

/// A move such as "Nbxd7+", "e8=Q", "g1f3" or "O-O?!". Returns its end, or null.
GM_INLINE const char* scan_move(const char* at, MoveToken& token) {
  at = *at == 'O' ? detail::scan_castling(at, token) : detail::scan_ordinary(at, token);
  if (!at) return nullptr;
  while (*at == '+' || *at == '#' || *at == '!' || *at == '?') ++at;
  return is_blank(*at) || *at == '{' || *at == ')' ? at : nullptr;
}

}  // namespace gridmate::plain
