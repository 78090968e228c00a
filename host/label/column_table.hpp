#pragma once

// Every column of `label` but the tags, in the order in which they are shown.

#include <algorithm>

#include "core/engines/stream.hpp"
#include "host/formats/append_cell.hpp"
#include "host/label/host_row.hpp"

namespace gridmate::jobs {

/// The options that a column cannot do without, and the work that only it may ask for.
enum Needs : std::uint16_t {
  kNeedsPerPly = 1,
  kNeedsMoveSpace = 2,
  kNeedsUnique = 4,
  kNeedsSplit = 8,
  kNeedsWinnability = 16,
  kNeedsMate = 32,
  kNeedsSyzygy = 64,
  kNeedsAnnotations = 128,  ///< the clocks and evaluations in comments
  kNeedsGameKey = 256,
  kNeedsReaches = 512,
  kNeedsWholeRecord = 1024,  ///< it is not known while a game is played
};

struct ColumnKind {
  using Fill = void (*)(formats::Column&, const LabelledBatch&, Subject);

  /// How it is filled on the host, and what it shows on a device.
  struct Values {
    Fill fill;
    Fact fact;
    std::uint16_t which = 0;
    std::size_t widest = 0;  ///< in characters, for a text that is not one of a few words
    bool is_spelt = false;   ///< its cell has no characters until then
    bool is_often_null = false;
  };

  std::string_view name;  ///< empty for what only options test
  bool is_usual;          ///< shown unasked, where it can be
  Type type;
  Values values;
  Scope scope;  ///< rows that have less to tell get a null
  Stage stage;  ///< after which it is known
  unsigned needs = 0;
  std::string_view tag{};    ///< that it is read from
  std::string_view words{};  ///< all that it can hold, if those are few
};

/// Each fact has a loop of its own, from which the compiler drops all the others.
template <Fact F, class Which = int>
constexpr ColumnKind::Values fact(Which which = 0) {
  const auto fill = [](formats::Column& column, const LabelledBatch& batch, Subject subject) {
    for (const Row row : batch.rows)
      append_cell(column, label_cell({F, subject.scope, subject.which}, HostRow(batch, row)));
  };
  return {fill, F, static_cast<std::uint16_t>(which)};
}

template <Fact F>
constexpr ColumnKind::Values spelt(std::size_t widest) {
  return {fact<F>().fill, F, 0, widest, true};
}

/// A text that is there already. Escapes may double it.
template <Fact F, class Which = int>
constexpr ColumnKind::Values text(Which which = 0, std::size_t widest = 2 * plain::kLongestText) {
  return {fact<F>().fill, F, static_cast<std::uint16_t>(which), widest};
}

/// A whole number that many rows lack.
template <Fact F>
constexpr ColumnKind::Values sparse() {
  return {.fill = fact<F>().fill, .fact = F, .is_often_null = true};
}

/// The names of an enumeration's values, from its first to `Last`, with spaces between.
template <auto Last>
inline constexpr auto kNames = [] {
  std::array<char, 128> names{};
  char* end = names.data();
  for (int value = 0; value <= static_cast<int>(Last); ++value) {
    end = std::ranges::copy(name_of(static_cast<decltype(Last)>(value)), end).out;
    *end++ = ' ';
  }
  return names;
}();

template <auto Last>
inline constexpr std::string_view kWordsUpTo = kNames<Last>.data();

inline constexpr auto kColumnKinds = [] {
  using enum Fact;
  using enum Piece;
  using enum Scope;
  using enum Stage;
  using enum Type;
  constexpr bool kUsual = true;
  constexpr bool kAsked = false;
  constexpr unsigned kNeedsClocks = kNeedsPerPly | kNeedsAnnotations;
  constexpr auto kEndings = verdict_words().substr(0, verdict_words().find("ok "));
  constexpr std::size_t kKeyWidth = 2 * sizeof(GameKey) + 2;  // or all the men of a game
  constexpr std::size_t kListWidth = kMostMovesInAGame * kLongestListItem;
  const auto black = [](Piece piece) { return static_cast<int>(piece) + kBlackPieces; };
  // clang-format off
  return std::to_array<ColumnKind>({
    {"index", kUsual, kInt, fact<kIndex>(), kRecord, kRead, kNeedsWholeRecord},
    {"source", kUsual, kText, text<kSource>(), kRecord, kRead},
    {"line", kUsual, kInt, fact<kLine>(), kRecord, kRead, kNeedsWholeRecord},
    {"ply", kUsual, kInt, fact<kPly>(), kPosition, kLabelled, kNeedsPerPly},
    {"fen", kUsual, kText, spelt<kFen>(kMaxFenLength), kPosition, kLabelled},
    {"split", kUsual, kText, text<kSplit>(0, kKeyWidth), kPosition, kLabelled, kNeedsSplit | kNeedsGameKey},
    {"count", kUsual, kInt, fact<kTimesMet>(0), kPosition, kCounted, kNeedsUnique},
    {"matched_at", kUsual, kInt, fact<kMatchedAt>(), kPosition, kLabelled, kNeedsReaches},
    {"uci", kUsual, kText, spelt<kUci>(kMoveAndSpace), kMove, kLabelled, kNeedsPerPly},
    {"san", kUsual, kText, spelt<kSan>(kMoveAndSpace), kMove, kLabelled, kNeedsPerPly},
    {"move_index", kAsked, kInt, fact<kMoveIndex>(), kMove, kLabelled, kNeedsMoveSpace | kNeedsPerPly},
    {"legal_indices", kAsked, kList, spelt<kLegalIndices>(kListWidth), kPosition, kLabelled, kNeedsMoveSpace},
    {"clock", kAsked, kReal, fact<kClock>(), kMove, kLabelled, kNeedsClocks},
    {"eval_cp", kAsked, kInt, sparse<kCentipawns>(), kMove, kLabelled, kNeedsClocks},
    {"eval_mate", kAsked, kInt, sparse<kMateDistance>(), kMove, kLabelled, kNeedsClocks},
    {"legal_moves", kUsual, kInt, fact<kLegalMoves>(), kPosition, kLabelled},
    {"in_check", kUsual, kBool, fact<kInCheck>(), kPosition, kLabelled},
    {"outcome", kUsual, kText, fact<kOutcome>(), kPosition, kProved, 0, "", kWordsUpTo<Outcome::kOngoing>},
    {"result", kUsual, kText, fact<kResult>(), kPosition, kProved, 0, "", kWordsUpTo<Result::kDraw>},
    {"threefold", kUsual, kBool, fact<kThreefold>(), kPosition, kLabelled},
    {"fifty_moves", kUsual, kBool, fact<kFiftyMoveClaim>(), kPosition, kLabelled},
    {"plies", kUsual, kInt, sparse<kPlies>(), kGame, kLabelled},
    {"declared", kUsual, kText, fact<kDeclared>(), kGame, kLabelled, 0, "", kWordsUpTo<Result::kHalfToBlack>},
    {"ending", kUsual, kText, fact<kEnding>(), kGame, kProved, kNeedsWholeRecord, "", kEndings},
    {"audit", kUsual, kText, fact<kAudit>(), kGame, kProved, kNeedsWholeRecord, "", verdict_words().substr(kEndings.size())},
    {"ended_at", kUsual, kInt, sparse<kEndedAt>(), kGame, kProved, kNeedsWholeRecord},
    {"white_can_mate", kUsual, kText, fact<kCanMate>(Color::kWhite), kPosition, kProved, kNeedsWinnability, "", kWordsUpTo<winnability::Verdict::kCanMate>},
    {"black_can_mate", kUsual, kText, fact<kCanMate>(Color::kBlack), kPosition, kProved, kNeedsWinnability, "", kWordsUpTo<winnability::Verdict::kCanMate>},
    {"white_helpmate", kUsual, kText, text<kHelpmate>(Color::kWhite), kPosition, kProved, kNeedsWinnability},
    {"black_helpmate", kUsual, kText, text<kHelpmate>(Color::kBlack), kPosition, kProved, kNeedsWinnability},
    {"mate_in", kUsual, kInt, sparse<kMateIn>(), kPosition, kSearched, kNeedsMate},
    {"mate_move", kUsual, kText, spelt<kMateMove>(kMoveAndSpace), kPosition, kSearched, kNeedsMate},
    {"wdl", kUsual, kText, fact<kWdl>(), kPosition, kSearched, kNeedsSyzygy, "", kWordsUpTo<Wdl::kWin>},
    {"warning", kUsual, kText, fact<kMessages>(0), kRecord, kLabelled, kNeedsWholeRecord},
    {"error", kUsual, kText, fact<kMessages>(1), kRecord, kLabelled, kNeedsWholeRecord},
    {"moves", kAsked, kText, spelt<kMoves>(kListWidth), kPosition, kLabelled},
    {"uci_moves", kAsked, kText, text<kMainLine>(Notation::kUci), kGame, kLabelled, kNeedsWholeRecord},
    {"san_moves", kAsked, kText, text<kMainLine>(Notation::kSan), kGame, kLabelled, kNeedsWholeRecord},
    {"moved_piece", kAsked, kText, fact<kMovedPiece>(), kMove, kLabelled, kNeedsPerPly, "", "P N B R Q K"},
    {"captured_piece", kAsked, kText, fact<kCapturedPiece>(), kMove, kLabelled, kNeedsPerPly, "", "P N B R Q K"},
    {"turn", kAsked, kText, fact<kTurn>(), kPosition, kLabelled, 0, "", "white black"},
    {"castling", kAsked, kText, spelt<kCastling>(kMoveAndSpace), kPosition, kLabelled},
    {"en_passant", kAsked, kText, spelt<kEnPassant>(kMoveAndSpace), kPosition, kLabelled},
    {"halfmove_clock", kAsked, kInt, fact<kHalfmoveClock>(), kPosition, kLabelled},
    {"fullmove", kAsked, kInt, fact<kFullmove>(), kPosition, kLabelled},
    {"pieces", kAsked, kInt, fact<kMen>(), kPosition, kLabelled},
    {"material", kAsked, kText, spelt<kMaterial>(kKeyWidth), kPosition, kLabelled},
    {"key", kAsked, kUint, fact<kKey>(), kPosition, kLabelled},
    {"game_key", kAsked, kText, spelt<kGameKey>(kKeyWidth), kGame, kLabelled, kNeedsGameKey},
    {"white_wdl", kAsked, kText, fact<kWhiteWdl>(), kPosition, kSearched, kNeedsSyzygy, "", kWordsUpTo<Wdl::kWin>},
    {"white_elo", kAsked, kInt, sparse<kRating>(), kRecord, kRead, 0, "WhiteElo"},
    {"black_elo", kAsked, kInt, sparse<kRating>(), kRecord, kRead, 0, "BlackElo"},
    {"speed", kAsked, kText, fact<kSpeed>(), kRecord, kLabelled, kNeedsAnnotations, "TimeControl", kWordsUpTo<Speed::kCorrespondence>},
    {"clock_before", kAsked, kReal, fact<kClockBefore>(), kMove, kLabelled, kNeedsClocks, "TimeControl"},
    {"time_spent", kAsked, kReal, fact<kTimeSpent>(), kMove, kLabelled, kNeedsClocks, "TimeControl"},
    {"white_wins", kAsked, kInt, fact<kTimesMet>(1), kPosition, kCounted, kNeedsUnique},
    {"draws", kAsked, kInt, fact<kTimesMet>(2), kPosition, kCounted, kNeedsUnique},
    {"black_wins", kAsked, kInt, fact<kTimesMet>(3), kPosition, kCounted, kNeedsUnique},
    {"white_pawns", kAsked, kUint, fact<kPieces>(kPawn), kPosition, kLabelled},
    {"white_knights", kAsked, kUint, fact<kPieces>(kKnight), kPosition, kLabelled},
    {"white_bishops", kAsked, kUint, fact<kPieces>(kBishop), kPosition, kLabelled},
    {"white_rooks", kAsked, kUint, fact<kPieces>(kRook), kPosition, kLabelled},
    {"white_queens", kAsked, kUint, fact<kPieces>(kQueen), kPosition, kLabelled},
    {"white_king", kAsked, kUint, fact<kPieces>(kKing), kPosition, kLabelled},
    {"black_pawns", kAsked, kUint, fact<kPieces>(black(kPawn)), kPosition, kLabelled},
    {"black_knights", kAsked, kUint, fact<kPieces>(black(kKnight)), kPosition, kLabelled},
    {"black_bishops", kAsked, kUint, fact<kPieces>(black(kBishop)), kPosition, kLabelled},
    {"black_rooks", kAsked, kUint, fact<kPieces>(black(kRook)), kPosition, kLabelled},
    {"black_queens", kAsked, kUint, fact<kPieces>(black(kQueen)), kPosition, kLabelled},
    {"black_king", kAsked, kUint, fact<kPieces>(black(kKing)), kPosition, kLabelled},
    {"", kAsked, kText, text<kTag>(), kRecord, kRead},
    {"", kAsked, kUint, fact<kSampleWord>(), kPosition, kLabelled},
    {"", kAsked, kInt, fact<kLot>(), kPosition, kLabelled, kNeedsGameKey},
    {"", kAsked, kBool, fact<kMeetsSought>(), kPosition, kLabelled},
    {"", kAsked, kBool, fact<kHasPattern>(), kPosition, kLabelled},
  });
  // clang-format on
}();

/// The first column that shows it, or the end of the table.
constexpr const ColumnKind* column_of(Fact shown) {
  return std::ranges::find(kColumnKinds, shown,
                           [](const ColumnKind& kind) { return kind.values.fact; });
}

static_assert(
    [] {
      for (int number = 1; number < static_cast<int>(Fact::kEnd); ++number) {
        if (column_of(static_cast<Fact>(number)) == kColumnKinds.end()) return false;
      }
      return true;
    }(),
    "each Fact needs a row in the table");

static_assert(std::ranges::none_of(kColumnKinds,
                                   [](const ColumnKind& kind) {
                                     return holds_characters(kind.type) && kind.words.empty() &&
                                            kind.values.widest == 0 &&
                                            kind.values.fact != Fact::kMessages;
                                   }),
              "a device must know how wide a text can be");

}  // namespace gridmate::jobs
