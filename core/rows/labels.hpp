#pragma once

// The values of label's columns, on the host and on a device.

#include <cstring>

#include "core/keys/polyglot.hpp"
#include "core/rows/cell.hpp"
#include "core/rows/rules.hpp"
#include "core/rows/sample.hpp"
#include "core/rows/time_control.hpp"
#include "core/rules/ruling.hpp"

namespace gridmate {

/// How much a row has to tell. Each scope lies within the one before.
enum class Scope : std::uint8_t { kRecord, kPosition, kGame, kMove, kPerftCase };

/// What a column shows. Each has a case below, and a row in host/label/column_table.hpp.
enum class Fact : std::uint8_t {
  kNothing,
  kIndex,
  kLine,
  kSource,
  kTag,     ///< `which` is its place among those that are read
  kRating,  ///< these two, and the clock's, are read from such a tag
  kSpeed,
  kMessages,  ///< `which` is 0 for the warnings, and 1 for the error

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
  kTurn,
  kCastling,
  kEnPassant,
  kHalfmoveClock,
  kFullmove,
  kMen,
  kMaterial,
  kKey,
  kSampleWord,  ///< `which` is its place in a Sample
  kSplit,
  kLot,  ///< for sampling
  kMeetsSought,
  kHasPattern,  ///< `which` is its place in RowRules
  kMatchedAt,
  kMoves,
  kLegalIndices,
  kHelpmate,  ///< `which` is a Color
  kMateIn,
  kMateMove,
  kWdl,
  kWhiteWdl,
  kTimesMet,  ///< `which` is its place in Counts

  kPlies,
  kDeclared,
  kEnding,
  kAudit,
  kEndedAt,
  kGameKey,
  kMainLine,  ///< `which` is a Notation

  kUci,
  kSan,
  kClock,
  kCentipawns,
  kMateDistance,
  kClockBefore,
  kTimeSpent,
  kMoveIndex,
  kMovedPiece,
  kCapturedPiece,

  kEnd,
};

/// The `which` of the columns of a kPerftCase.
enum PerftFact : std::uint16_t { kCaseDepth, kCaseNodes, kCaseExpected, kCaseMatch };

inline constexpr std::uint16_t kBlackPieces = 8;

struct Subject {
  Fact fact = Fact::kNothing;
  Scope scope = Scope::kRecord;  ///< that a row must have
  std::uint16_t which = 0;
};

namespace detail {

/// A position from a table of plies has no game, but the table may have stored some facts of it.
template <class Row>
GM_INLINE bool tells(const Row& row, Scope scope, Fact fact) {
  return row.scope() >= scope || row.stores(fact);
}

GM_INLINE Bitboard squares_of(const Position& position, std::uint16_t pieces) {
  const Board& board = position.board;
  const bool moves = (position.turn == Color::kBlack) == (pieces >= kBlackPieces);
  return position.oriented_set(pieces_of_kind(board, static_cast<Piece>(pieces % kBlackPieces)) &
                               (moves ? board.mover : ~board.mover));
}

GM_INLINE Piece victim_of(const Board& board, Move move) {
  if (move == kNullMove || !is_capture(board, move)) return Piece::kNone;
  return is_en_passant(board, move) ? Piece::kPawn : board.piece_on(move.to());
}

GM_INLINE Cell piece_cell(Piece piece) {
  const char* letter = "PNBRQK";
  while (*letter != '\0' && *letter != letter_of(piece)) ++letter;
  return Cell::word({letter, piece != Piece::kNone});
}

GM_INLINE Cell annotated(std::int64_t value) {
  return value == Annotation::kNone ? Cell{} : Cell::of(value);
}

GM_INLINE Cell rating_cell(std::string_view tag) {
  const std::uint32_t rating = rating_in(tag);
  return rating == 0 ? Cell{} : Cell::of(rating);
}

GM_INLINE Cell speed_cell(const TimeControl& control) {
  return Cell::word(name_of(speed_of(control)));
}

template <class Row>
GM_INLINE std::string_view tag_of(Subject subject, const Row& row) {
  const std::optional<std::string_view> tag = row.tag(subject.which);
  return tag ? *tag : std::string_view();
}

template <class Row>
GM_INLINE TimeControl control_of(Subject subject, const Row& row) {
  const TimeControl stated = time_control_in(tag_of(subject, row));
  return row.scope() >= Scope::kGame ? as_played(stated, row) : stated;
}

/// It decides a row's share, and with another `round` its place in a sample.
template <class Row>
GM_INLINE std::int64_t lot_of(const Row& row, std::uint64_t round) {
  const bool of_game = tells(row, Scope::kGame, Fact::kGameKey);
  return draw_lot(row.rules().seed, of_game ? row.game_key().low : polyglot_key(row.position()),
                  round);
}

/// A position without moves has an empty list, not a null.
template <class Row>
GM_INLINE Cell list_of_moves(Cell::Kind kind, const Row& row) {
  return {.kind = row.labels().legal_moves == 0 ? Cell::kWord : kind,
          .number = static_cast<int>(row.rules().move_space),
          .position = &row.position()};
}

GM_INLINE Wdl for_white(Wdl wdl, Color turn) {
  if (turn == Color::kWhite || wdl == Wdl::kUnknown) return wdl;
  return static_cast<Wdl>(static_cast<int>(Wdl::kWin) - static_cast<int>(wdl));
}

/// Makes only the part of the row's Sample that holds this word.
template <class Row>
GM_INLINE std::uint64_t sample_word(const Row& row, std::size_t word) {
  const std::size_t offset = word * sizeof(std::uint64_t);
  const bool with_history = row.rules().samples == Samples::kWithHistory;
  Sample sample{};
  sample.ply = static_cast<std::uint16_t>(with_history ? row.history() : 0);
  const int history = sample.history();
  if (offset < sizeof(Position)) {
    sample.first = (&row.position())[-history];
  } else if (word < kSampleWords - 1) {
    for (int ago = history; ago > 0; --ago) sample.moves[history - ago] = row.move(ago);
    if (tells(row, Scope::kMove, Fact::kUci)) sample.played = row.move();
  } else {
    if (with_history) sample.recurrences = recurrences_of(row, history);
    if (tells(row, Scope::kGame, Fact::kDeclared))
      sample.declared = row.statement().declared().value_or(Result::kUndecided);
    sample.ends_game = row.ends_game();
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, reinterpret_cast<const char*>(&sample) + offset, sizeof bits);
  return bits;
}

/// The facts that only selecting, searching and training ask for. They stand apart, so that the
/// usual columns keep their small code.
template <class Row>
GM_OUTLINED Cell dataset_cell(Subject subject, const Row& row) {
  const auto spelt = [&](Cell::Kind kind) {
    return Cell{.kind = kind, .position = &row.position()};
  };
  const RowRules& rules = row.rules();
  switch (subject.fact) {
    case Fact::kRating: return rating_cell(tag_of(subject, row));
    case Fact::kSpeed: return speed_cell(control_of(subject, row));
    case Fact::kTurn:
      return Cell::word(row.position().turn == Color::kWhite ? "white"sv : "black"sv);
    case Fact::kCastling: return spelt(Cell::kCastlingField);
    case Fact::kEnPassant: return spelt(Cell::kEnPassantField);
    case Fact::kHalfmoveClock: return Cell::of(row.position().halfmove_clock);
    case Fact::kFullmove: return Cell::of(row.position().fullmove_number);
    case Fact::kMen: return Cell::of(popcount(row.position().board.occupied()));
    case Fact::kMaterial: return spelt(Cell::kMaterial);
    case Fact::kKey: return Cell::of(book_key(row.position()));
    case Fact::kSampleWord: return Cell::of(sample_word(row, subject.which));
    case Fact::kSplit: {
      const SplitShare* share = rules.shares;
      for (const std::int64_t lot = lot_of(row, 0); lot >= share->end;) ++share;
      return Cell::word(share->name);
    }
    case Fact::kLot: {
      const Position& position = row.position();
      return Cell::of(lot_of(row, (std::uint64_t{position.fullmove_number} << 32 |
                                   std::uint64_t{position.halfmove_clock} << 16 | row.ply()) +
                                      1));
    }
    case Fact::kMeetsSought: return Cell::of(is_same_position(row.position(), rules.sought));
    case Fact::kMatchedAt: return row.matched_at() < 0 ? Cell{} : Cell::of(row.matched_at());
    case Fact::kMoves: return list_of_moves(Cell::kLegalMoves, row);
    case Fact::kLegalIndices: return list_of_moves(Cell::kLegalIndices, row);
    case Fact::kHelpmate: return Cell::word(row.helpmate(static_cast<Color>(subject.which)));
    case Fact::kMateIn: return row.mate().moves == 0 ? Cell{} : Cell::of(row.mate().moves);
    case Fact::kMateMove:
      return {.kind = row.mate().moves == 0 ? Cell::kNull : Cell::kUci,
              .move = row.mate().move,
              .position = &row.position()};
    case Fact::kWdl: return Cell::word(name_of(row.wdl()));
    case Fact::kWhiteWdl: return Cell::word(name_of(for_white(row.wdl(), row.position().turn)));
    case Fact::kTimesMet: return row.counts() ? Cell::of(row.counts()[subject.which]) : Cell{};
    case Fact::kGameKey:
      return {.kind = Cell::kHex,
              .text = {reinterpret_cast<const char*>(&row.game_key()), sizeof(GameKey)}};
    case Fact::kMainLine:
      return {.kind = Cell::kWord, .text = row.main_line(static_cast<Notation>(subject.which))};
    case Fact::kMovedPiece:
      return row.move() == kNullMove ? Cell{}
                                     : piece_cell(row.position().board.piece_on(row.move().from()));
    case Fact::kCapturedPiece: return piece_cell(victim_of(row.position().board, row.move()));
    case Fact::kClockBefore:
      return annotated(clock_before(control_of(subject, row), row, row.ply()));
    case Fact::kTimeSpent: return annotated(time_spent(control_of(subject, row), row, row.ply()));
    case Fact::kMoveIndex:
      return row.move() == kNullMove
                 ? Cell{}
                 : Cell::of(move_index(rules.move_space, row.position(), row.move()));
    // There is no default, so that a new fact without a case does not compile.
    case Fact::kIndex:
    case Fact::kLine:
    case Fact::kSource:
    case Fact::kTag:
    case Fact::kFen:
    case Fact::kPly:
    case Fact::kLegalMoves:
    case Fact::kInCheck:
    case Fact::kOutcome:
    case Fact::kResult:
    case Fact::kThreefold:
    case Fact::kFiftyMoveClaim:
    case Fact::kCanMate:
    case Fact::kMessages:
    case Fact::kPieces:
    case Fact::kHasPattern:
    case Fact::kPlies:
    case Fact::kDeclared:
    case Fact::kEnding:
    case Fact::kAudit:
    case Fact::kEndedAt:
    case Fact::kUci:
    case Fact::kSan:
    case Fact::kClock:
    case Fact::kCentipawns:
    case Fact::kMateDistance:
    case Fact::kNothing:
    case Fact::kEnd: break;
  }
  return {};
}

}  // namespace detail

/// `row` has a function for each thing that is asked of it here, within its scope().
template <class Row>
GM_INLINE Cell label_cell(Subject subject, const Row& row) {
  if (!detail::tells(row, subject.scope, subject.fact)) return {};
  switch (subject.fact) {
    case Fact::kIndex: return Cell::of(row.index());
    case Fact::kLine: return Cell::of(row.line());
    case Fact::kSource: return {.kind = Cell::kText, .text = row.source()};
    case Fact::kTag: {
      const std::optional<std::string_view> tag = row.tag(subject.which);
      return tag ? Cell{.kind = Cell::kText, .text = *tag} : Cell{};
    }
    case Fact::kMessages: {
      const std::string_view text = row.messages(subject.which != 0);
      return {.kind = text.empty() ? Cell::kNull : Cell::kText, .text = text};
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
    case Fact::kHasPattern:
      return Cell::of(row.rules().patterns[subject.which].stands_in(row.position()));
    case Fact::kPlies: return Cell::of(row.replay().plies);
    case Fact::kDeclared: {
      const std::optional<Result> declared = row.statement().declared();
      return declared ? Cell::word(name_of(*declared)) : Cell{};
    }
    case Fact::kEnding: return Cell::word(row.ruling().ending);
    case Fact::kAudit: return Cell::word(row.ruling().audit);
    case Fact::kEndedAt:
      return row.replay().ended_by == Outcome::kOngoing ? Cell{} : Cell::of(row.replay().ended_at);
    case Fact::kUci: return {.kind = Cell::kUci, .move = row.move(), .position = &row.position()};
    case Fact::kSan: return {.kind = Cell::kSan, .move = row.move(), .position = &row.position()};
    case Fact::kClock: return detail::annotated(row.annotation(row.ply()).clock);
    case Fact::kCentipawns: return detail::annotated(row.annotation(row.ply()).centipawns);
    case Fact::kMateDistance: return detail::annotated(row.annotation(row.ply()).mate);
    case Fact::kNothing: return {};
    default: return detail::dataset_cell(subject, row);
  }
}

}  // namespace gridmate
