#pragma once

// A whole record, for a device. That cannot repair or escape text, so it also declines a record for
// a tag that is wanted, and is long or more than printable UTF-8.

#include "core/plain/cells.hpp"
#include "core/plain/packed.hpp"
#include "core/plain/pgn.hpp"
#include "core/plain/pieces.hpp"
#include "core/plain/table.hpp"
#include "core/text/safety.hpp"

namespace gridmate::plain {

/// How the records of a text are written, and which of their tags are wanted.
struct Grammar {
  Kind kind = Kind::kEpd;
  bool chess960 = false;
  char delimiter = ',';
  std::uint32_t fen_column = 0;
  std::uint32_t tag_count = 0;
  const std::string_view* tag_names = nullptr;
  const std::uint32_t* tag_columns = nullptr;  ///< in a table
};

/// The moves of a game, with room for one in every kShortestMove bytes of its text. It is the sink
/// of GameScanner::scan_piece().
struct MoveStore {
  MoveToken* tokens = nullptr;
  Annotation* annotations = nullptr;  ///< null unless they are wanted

  GM_INLINE void move(std::uint32_t ply, MoveToken token, const char* /*place*/) const {
    tokens[ply] = token;
    if (annotations != nullptr) annotations[ply] = {};
  }

  GM_INLINE Annotation* annotation(std::uint32_t ply) const {
    return annotations != nullptr ? &annotations[ply] : nullptr;
  }

  /// The room from that ply on.
  GM_INLINE MoveStore from(std::ptrdiff_t ply) const {
    return {tokens + ply, annotations != nullptr ? annotations + ply : nullptr};
  }
};

/// As in "e4 ". A game has at least that many bytes besides its moves, too.
inline constexpr std::uint32_t kShortestMove = 3;

/// What one piece of a game's moves holds.
struct ScannedPiece {
  bool is_plain = true;
  std::uint32_t slot = 0;  ///< where its moves are stored, until those before it have been counted
  std::uint32_t plies = 0;
  std::optional<Result> result{};
};

/// Reads the `moves` of a game from one cut to the next.
GM_INLINE ScannedPiece scan_piece(std::string_view moves, const char* cut, const char* next_cut,
                                  bool is_row, MoveStore store) {
  const auto slot = static_cast<std::uint32_t>(cut - moves.data()) / kShortestMove;
  const std::uint32_t before = cut != moves.data() ? 1 : 0;
  MoveStore own = store.from(std::ptrdiff_t{slot} - before);
  PlainGame game{.plies = before};
  const bool is_plain =
      GameScanner<Bytewise, MoveStore>(text_between(cut, end_of(moves)), false, own)
          .scan_piece(game, next_cut, is_row);
  return {is_plain, slot, game.plies - before, game.statement.movetext_result};
}

/// Scans texts that should each be one record.
class RecordScanner {
 public:
  /// `tags` receives the values. One that is missing has no data().
  GM_INLINE RecordScanner(const Grammar& grammar, std::string_view* tags)
      : grammar_(grammar), tags_(tags) {
    for (std::uint32_t i = 0; i < grammar.tag_count; ++i) tags[i] = {};
  }

  /// Reads all of a game but its moves, and gives their text. That is empty if it declines.
  template <class Target>
  GM_INLINE std::string_view scan_tags(std::string_view text, PlainGame& game) {
    if (text[0] != '[' || text.size() > kLongestRecord) return {};
    return rest_of(
        text, GameScanner<Target, RecordScanner>(text, grammar_.chess960, *this).scan_tags(game));
  }

  template <class Target>
  GM_INLINE std::string_view scan_tags(CellRow row, PlainGame& game) {
    if (!keep_cells(row)) return {};
    return rest_of(row.moves(),
                   GameScanner<Target, RecordScanner>(row.moves(), grammar_.chess960, *this)
                       .scan_tags(row, game));
  }

  GM_INLINE bool scan_line(std::string_view line, PlainPosition& found) {
    if (line.size() > kLongestRecord) return false;
    std::string_view fen;
    const auto visit = [&](std::uint32_t column, std::string_view cell) {
      if (column == grammar_.fen_column) fen = cell;
      return keep_where([&](std::uint32_t i) { return grammar_.tag_columns[i] == column; }, cell);
    };
    if (grammar_.kind != Kind::kTable) {
      fen = trim(line);
    } else if (!scan_row<Bytewise>(line, grammar_.delimiter, visit)) {
      return false;
    }
    if (fen.empty() || !scan_position<Bytewise>(fen, grammar_.chess960, found)) return false;
    for (std::uint32_t i = 0; grammar_.kind != Kind::kTable && i < grammar_.tag_count; ++i) {
      const auto operands = find_operation(found.operations, grammar_.tag_names[i]);
      if (operands && !keep(i, *operands)) return false;
    }
    return true;
  }

  GM_INLINE bool scan_line(CellRow row, PlainPosition& found) {
    if (grammar_.kind == Kind::kEpdCells) return scan_line(row[kFenCell], found);
    const std::string_view fen = trim(row[kFenCell]);
    const Variant variant = variant_of_position(trim(row[kVariantCell]));
    return !fen.empty() && variant != Variant::kUnsupported && keep_cells(row) &&
           scan_position<Bytewise>(fen, grammar_.chess960 || variant == Variant::kChess960, found);
  }

  GM_INLINE bool scan_packed(CellRow row, MoveStore store, PlainGame& game) {
    const PackedRow packed(row, grammar_.tag_count, store.annotations != nullptr);
    const bool chess960 = grammar_.chess960 || packed.is_chess960();
    const std::string_view fen = row[kFenCell];
    PlainPosition found{start_position(chess960)};
    if (!packed[kWarningCell].empty() || !packed[kErrorCell].empty() || !packed.is_whole() ||
        !packed.read_statement(game.statement) || !keep_cells(row) ||
        (!fen.empty() && !scan_position<Bytewise>(fen, chess960, found))) {
      return false;
    }
    game.start = found.position;
    game.plies = packed.plies();
    for (std::uint32_t ply = 0; ply < game.plies; ++ply) {
      store.tokens[ply] = unpack_move(packed.move(ply));
      if (store.annotations != nullptr) store.annotations[ply] = packed.annotation(ply);
    }
    return true;
  }

  // What a GameScanner asks of its sink.

  GM_INLINE bool tag(std::string_view name, std::string_view value) {
    return keep_where(
        [&](std::uint32_t i) { return equal_ignoring_case(name, grammar_.tag_names[i]); }, value);
  }

 private:
  GM_INLINE static std::string_view rest_of(std::string_view text, const char* at) {
    return at != nullptr ? text_between(at, end_of(text)) : std::string_view();
  }

  template <class IsWanted>
  GM_INLINE bool keep_where(IsWanted is_wanted, std::string_view value) {
    for (std::uint32_t i = 0; i < grammar_.tag_count; ++i) {
      if (is_wanted(i) && !keep(i, value)) return false;
    }
    return true;
  }

  GM_INLINE bool keep_cells(CellRow row) {
    for (std::uint32_t i = 0; i < grammar_.tag_count; ++i) {
      if (!keep(i, row[kRoles + i])) return false;
    }
    return true;
  }

  GM_INLINE bool keep(std::uint32_t which, std::string_view value) {
    if (value.size() > kLongestText || !is_printable_utf8(value)) return false;
    for (const char c : value) {
      if (c == '\\' && grammar_.kind != Kind::kTable) return false;  // it may be an escape
    }
    tags_[which] = value;
    return true;
  }

  const Grammar& grammar_;
  std::string_view* tags_;
};

}  // namespace gridmate::plain
