#pragma once

// One value of a row, before it is spelt or put in a column.

#include "core/rows/column.hpp"
#include "core/text/spell_fen.hpp"
#include "core/text/spell_list.hpp"
#include "core/text/spell_move.hpp"

namespace gridmate {

struct Cell {
  enum Kind : std::uint8_t {
    kNull,
    kNumber,  ///< for a kReal, in thousandths
    kWord,    ///< gridmate's own, which needs no escapes
    kText,    ///< a user's
    kFen,
    kUci,
    kSan,
    kCastlingField,
    kEnPassantField,
    kMaterial,
    kHex,  ///< of the bytes of `text`
    kLegalMoves,
    kLegalIndices,  ///< `number` is the MoveSpace
  };

  Kind kind = kNull;
  Move move = kNullMove;
  std::int64_t number = 0;
  std::string_view text;
  const Position* position = nullptr;

  template <class Number>
  GM_INLINE static Cell of(Number number) {
    return {.kind = kNumber, .number = static_cast<std::int64_t>(number)};
  }

  /// An empty word is a null.
  GM_INLINE static Cell word(std::string_view text) {
    return {.kind = text.empty() ? kNull : kWord, .text = text};
  }

  GM_INLINE double real() const { return static_cast<double>(number) / 1000; }
};

/// Of gridmate's own words, and of numbers.
inline constexpr std::size_t kLongestWord = 22;

/// Of a move in a list, with what parts it from the next: "e7e8q ".
inline constexpr std::size_t kLongestListItem = 6;

/// For a cell that has no characters yet. The host also takes positions with more men and moves
/// than a game can have.
constexpr std::size_t room_to_spell(bool is_list) {
  return is_list ? kMaxMoves * kLongestListItem : kMaxFenLength;
}

/// The characters of a cell that is not null, without escapes. `between` parts the items of a
/// kList.
template <class Out>
GM_INLINE void spell(Out& out, const Cell& cell, Type type, char between = ' ') {
  switch (cell.kind) {
    case Cell::kFen: return spell_fen(out, *cell.position);
    case Cell::kUci: return spell_uci(out, *cell.position, cell.move);
    case Cell::kSan: return spell_san(out, *cell.position, cell.move);
    case Cell::kCastlingField: return spell_castling(out, *cell.position);
    case Cell::kEnPassantField: return spell_en_passant(out, *cell.position);
    case Cell::kMaterial: return spell_material(out, *cell.position);
    case Cell::kLegalMoves: out = spell_legal_moves(out, *cell.position); return;
    case Cell::kLegalIndices:
      out = spell_legal_indices(out, *cell.position, static_cast<MoveSpace>(cell.number), between);
      return;
    case Cell::kHex:
      for (const char byte : cell.text) {
        for (int shift = 4; shift >= 0; shift -= 4) out.put("0123456789abcdef"[byte >> shift & 15]);
      }
      return;
    case Cell::kNumber: break;
    default: return out.put(cell.text);
  }
  const auto bits = static_cast<std::uint64_t>(cell.number);
  if (type == Type::kBool) return out.put(bits ? "true"sv : "false"sv);
  const bool negative = type != Type::kUint && cell.number < 0;
  const std::uint64_t magnitude = negative ? 0 - bits : bits;
  out.put_if(negative, '-');
  if (type == Type::kReal) return spell_thousandths(out, magnitude);
  if (magnitude >> 32) return spell_number(out, magnitude);
  spell_number(out, static_cast<std::uint32_t>(magnitude));  // a GPU divides this much faster
}

}  // namespace gridmate
