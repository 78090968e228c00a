#pragma once

// The cells of a packed game. docs/packed.md describes the file, whose moves users have stored, so
// their bits must never change.

#include <cstring>

#include "core/plain/cells.hpp"
#include "core/rules/game_notes.hpp"
#include "core/rules/notation.hpp"
#include "core/text/names.hpp"

namespace gridmate::plain {

inline constexpr std::uint32_t kPackedMoveBytes = 2;

/// The cells after a row's tags. The last four are lists with eight bytes for each move, and are
/// there only if annotations are wanted.
enum PackedCell : std::uint8_t {
  kOtherResultCell,
  kWarningCell,
  kErrorCell,
  kClocksCell,
  kElapsedCell,
  kCentipawnsCell,
  kMatesCell,
  kPackedCells,
};

namespace detail {

/// For each kind of move, from the lowest digit up: its Piece, and the Piece that it promotes to.
inline constexpr std::uint64_t kPiecesMoved = 0x4444'7312'640;
inline constexpr std::uint64_t kPromotions = 0x3126'0000'000;

constexpr Piece piece_in(std::uint64_t digits, unsigned kind) {
  return static_cast<Piece>(digits >> 4 * kind & 7);
}

}  // namespace detail

/// Of a legal move. The kind spares a reader the look at the board, and tells of damage.
GM_INLINE std::uint16_t pack_move(const Position& position, Move move) {
  if (move == kNullMove) return 0;
  const Piece piece = gridmate::detail::kind_on(position.board, move.from());
  unsigned kind = 1;
  while (detail::piece_in(detail::kPiecesMoved, kind) != piece ||
         detail::piece_in(detail::kPromotions, kind) != move.promotion())
    ++kind;
  return static_cast<std::uint16_t>(kind << 12 | position.oriented(move.from()) << 6 |
                                    position.oriented(move.to()));
}

/// Bits that no move has give a pawn's move from a1 to a1, which no board allows.
GM_INLINE constexpr MoveToken unpack_move(unsigned bits) {
  if (bits == 0) return {.kind = MoveToken::kNull};
  const Piece piece = detail::piece_in(detail::kPiecesMoved, bits >> 12);
  if (piece == Piece::kNone) return {.from_file = 0, .from_rank = 0, .piece = Piece::kPawn};
  return {.to = static_cast<std::uint8_t>(bits & 63),
          .from_file = static_cast<std::uint8_t>(bits >> 6 & 7),
          .from_rank = static_cast<std::uint8_t>(bits >> 9 & 7),
          .piece = piece,
          .promotion = detail::piece_in(detail::kPromotions, bits >> 12)};
}

class PackedRow {
 public:
  GM_INLINE PackedRow(CellRow row, std::size_t tag_count, bool annotations)
      : row_(row), moves_(row[kMovesCell]), own_(kRoles + tag_count), annotations_(annotations) {}

  GM_INLINE std::string_view operator[](PackedCell cell) const { return row_[own_ + cell]; }
  GM_INLINE bool is_chess960() const { return equal(row_[kVariantCell], "true"sv); }
  GM_INLINE std::uint32_t plies() const {
    return static_cast<std::uint32_t>(moves_.size() / kPackedMoveBytes);
  }

  /// Whether its cells agree on the number of moves.
  GM_INLINE bool is_whole() const {
    for (int cell = kClocksCell; annotations_ && cell < kPackedCells; ++cell) {
      const std::string_view list = row_[own_ + cell];
      if (list.data() != nullptr && list.size() != plies() * sizeof(std::int64_t)) return false;
    }
    return moves_.data() != nullptr && moves_.size() % kPackedMoveBytes == 0 &&
           plies() <= kMaxPlies;
  }

  /// Says whether the results are any.
  GM_INLINE bool read_statement(Statement& statement) const {
    const auto read = [](std::string_view cell, std::optional<Result>& result) {
      return cell.data() == nullptr || (result = result_named(cell)).has_value();
    };
    statement.termination = row_[kTerminationCell];
    return read(row_[kResultCell], statement.tag_result) &&
           read((*this)[kOtherResultCell], statement.movetext_result);
  }

  // These are for a row that is whole.

  GM_INLINE unsigned move(std::uint32_t ply) const {
    const char* const bytes = moves_.data() + std::size_t{ply} * kPackedMoveBytes;
    return static_cast<unsigned char>(bytes[0]) | static_cast<unsigned char>(bytes[1]) << 8;
  }

  GM_INLINE Annotation annotation(std::uint32_t ply) const {
    const auto item = [&](PackedCell cell) {
      std::int64_t value = Annotation::kNone;
      if (const char* const list = (*this)[cell].data())
        std::memcpy(&value, list + ply * sizeof value, sizeof value);
      return value;
    };
    return {item(kClocksCell), item(kElapsedCell), static_cast<std::int32_t>(item(kCentipawnsCell)),
            static_cast<std::int32_t>(item(kMatesCell))};
  }

 private:
  CellRow row_;
  std::string_view moves_;
  std::size_t own_;
  bool annotations_;
};

}  // namespace gridmate::plain
