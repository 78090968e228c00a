#pragma once

#include <cstdint>

#include "core/position.hpp"

namespace gridmate {

inline constexpr Square kNoSquare = 64;

/// What a FEN says, before anything is known to be possible. Squares are as a player names them.
struct Setup {
  Board board;                  ///< seen from White: `mover` holds White's pieces
  Bitboard castling_files = 0;  ///< rights named by their rook's square, as in HAha
  Bitboard castling_sides = 0;  ///< rights named by their side, as in KQkq: that side's corner
  Square en_passant = kNoSquare;
  std::uint32_t fullmove_number = 1;
  std::uint16_t halfmove_clock = 0;
  Color turn = Color::kWhite;
  bool chess960 = false;
};

/// Why a setup cannot be analysed.
enum class Flaw : std::uint8_t { kNone, kKingCount, kPawnOnBackRank, kWaiterInCheck };

/// What no game can lead to, but does not stand in the way of an exact analysis.
struct Oddities {
  bool stale_castling = false;    ///< a right was dropped
  bool stale_en_passant = false;  ///< no pawn can just have passed the square, which was dropped
  bool excess_material = false;
  bool impossible_check = false;

  bool operator==(const Oddities&) const = default;
};

struct Validation {
  Position position;  ///< only if there is no flaw
  Flaw flaw = Flaw::kNone;
  Oddities oddities;
};

Validation validate(const Setup& setup);

}  // namespace gridmate
