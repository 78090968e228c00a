#pragma once

// The values of label's columns, on the host and on a device.

#include "core/rows/cell.hpp"
#include "core/ruling.hpp"

namespace gridmate {

/// How much a row has to tell. Each scope lies within the one before.
enum class Scope : std::uint8_t { kRecord, kPosition, kGame, kMove };

/// What a column shows. They stand in the order of the scopes that they need.
enum class Fact : std::uint8_t {
  kNothing,
  kIndex,
  kLine,
  kSource,
  kTag,  ///< `which` is its place among those that are read

  kFen,
  kPly,
  kLegalMoves,
  kInCheck,
  kOutcome,
  kResult,
  kThreefold,
  kFiftyMoveClaim,
  kCanMate,  ///< `which` is a Color
  kPieces,   ///< `which` is a Piece, plus kBlackPieces

  kPlies,
  kDeclared,
  kEnding,
  kAudit,
  kEndedAt,

  kUci,
  kSan,
  kClock,
  kCentipawns,
  kMateDistance,

  kDepth,  ///< these are perft's
  kNodes,
  kExpected,
  kMatch,
};

inline constexpr std::uint16_t kBlackPieces = 8;

struct Subject {
  Fact fact = Fact::kNothing;
  std::uint16_t which = 0;
};

namespace detail {

constexpr Scope scope_of(Fact fact) {
  return fact < Fact::kFen     ? Scope::kRecord
         : fact < Fact::kPlies ? Scope::kPosition
         : fact < Fact::kUci   ? Scope::kGame
                               : Scope::kMove;
}

GM_INLINE Bitboard squares_of(const Position& position, std::uint16_t pieces) {
  const Board& board = position.board;
  const bool moves = (position.turn == Color::kBlack) == (pieces >= kBlackPieces);
  return position.oriented_set(pieces_of_kind(board, static_cast<Piece>(pieces % kBlackPieces)) &
                               (moves ? board.mover : ~board.mover));
}

GM_INLINE Cell annotated(std::int64_t value) {
  return value == Annotation::kNone ? Cell{} : Cell::of(value);
}

}  // namespace detail

/// `row` has a function for each thing that is asked of it here, within its scope().
template <class Row>
GM_INLINE Cell label_cell(Subject subject, const Row& row) {
  if (detail::scope_of(subject.fact) > row.scope()) return {};
  switch (subject.fact) {
    case Fact::kIndex: return Cell::of(row.index());
    case Fact::kLine: return Cell::of(row.line());
    case Fact::kSource: return {.kind = Cell::kText, .text = row.source()};
    case Fact::kTag: {
      const std::optional<std::string_view> tag = row.tag(subject.which);
      return tag ? Cell{.kind = Cell::kText, .text = *tag} : Cell{};
    }
    case Fact::kFen: return {.kind = Cell::kFen, .position = &row.position()};
    case Fact::kPly: return Cell::of(row.ply());
    case Fact::kLegalMoves: return Cell::of(row.labels().legal_moves);
    case Fact::kInCheck: return Cell::of(row.labels().in_check);
    case Fact::kOutcome: return Cell::word(name_of(row.labels().outcome));
    case Fact::kResult: return Cell::word(name_of(row.labels().result));
    case Fact::kThreefold: return Cell::of(row.labels().threefold);
    case Fact::kFiftyMoveClaim: return Cell::of(row.labels().fifty_moves);
    case Fact::kCanMate:
      return Cell::word(name_of(row.verdicts().of(static_cast<Color>(subject.which))));
    case Fact::kPieces: return Cell::of(detail::squares_of(row.position(), subject.which));
    case Fact::kPlies: return Cell::of(row.replay().plies);
    case Fact::kDeclared: {
      const std::optional<Result> declared = row.statement().declared();
      return declared ? Cell::word(name_of(*declared)) : Cell{};
    }
    case Fact::kEnding: return Cell::word(row.ending());
    case Fact::kAudit: return Cell::word(row.audit());
    case Fact::kEndedAt:
      return row.replay().ended_by == Outcome::kOngoing ? Cell{} : Cell::of(row.replay().ended_at);
    case Fact::kUci: return {.kind = Cell::kUci, .move = row.move(), .position = &row.position()};
    case Fact::kSan: return {.kind = Cell::kSan, .move = row.move(), .position = &row.position()};
    case Fact::kClock: return detail::annotated(row.annotation().clock);
    case Fact::kCentipawns: return detail::annotated(row.annotation().centipawns);
    case Fact::kMateDistance: return detail::annotated(row.annotation().mate);
    default: return {};
  }
}

}  // namespace gridmate
