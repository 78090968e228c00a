#pragma once

// Holds the plain scanners against the tolerant readers, for tests and a fuzzer.

#include <algorithm>

#include <utility>
#include "core/plain/record.hpp"
#include "host/formats/records/lines.hpp"
#include "tests/support/records.hpp"

namespace gridmate::test {

struct PlainCheck {
  bool agrees = true;
  std::size_t records = 0;
  std::size_t plain = 0;  ///< those that a device would keep
};

/// Reads the moves of a game in pieces, as the lanes of a warp do.
inline bool scan_in_pieces(std::string_view moves, bool is_row, plain::MoveStore store,
                           plain::PlainGame& game) {
  constexpr std::uint32_t kLanes = 32;
  std::vector<const char*> cuts{moves.data()};
  plain::Nesting open;
  for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
    const std::string_view share = plain::share_of(moves, lane, kLanes);
    if (const char* cut = plain::find_cut(moves, share, open); cut != nullptr && lane > 0)
      cuts.push_back(cut);
    for (const char c : share) open.pass(c);
  }
  cuts.push_back(end_of(moves));
  for (std::size_t number = 0; number + 1 < cuts.size(); ++number) {
    const plain::ScannedPiece piece =
        plain::scan_piece(moves, cuts[number], cuts[number + 1], is_row, store);
    if (!piece.is_plain) return false;
    for (std::uint32_t slot = piece.slot; slot < piece.slot + piece.plies; ++slot, ++game.plies) {
      store.tokens[game.plies] = store.tokens[slot];
      if (store.annotations != nullptr) store.annotations[game.plies] = store.annotations[slot];
    }
    game.statement.movetext_result = piece.result;
  }
  return game.plies < kMaxPlies;
}

/// What a device makes of one stretch, a text or a row of cells, if it accepts that.
template <class Stretch>
std::optional<ReadRecord> scan_as_device(Stretch text, const Syntax& syntax,
                                         const formats::ReadOptions& options) {
  const std::vector<std::string_view> names(options.tags.begin(), options.tags.end());
  const plain::Grammar grammar{syntax.kind,
                               options.chess960,
                               syntax.delimiter,
                               syntax.fen_column,
                               static_cast<std::uint32_t>(names.size()),
                               names.data(),
                               syntax.tag_columns.data()};
  std::vector<std::string_view> tags(names.size());
  ReadRecord read;
  if constexpr (std::is_same_v<Stretch, plain::CellRow>) {
    read.tokens.resize(text.moves().size() / plain::kShortestMove + 1);
  } else {
    read.tokens.resize(text.size() / plain::kShortestMove);
  }
  read.annotations.resize(options.annotations ? read.tokens.size() : 0);
  plain::RecordScanner scanner(grammar, tags.data());
  plain::PlainGame game;
  plain::PlainPosition found;
  const bool pgn = plain::holds_games(syntax.kind);
  if (pgn) {
    const std::string_view moves = scanner.scan_tags<plain::Bytewise>(text, game);
    const plain::MoveStore store{read.tokens.data(),
                                 options.annotations ? read.annotations.data() : nullptr};
    if (moves.empty() || !scan_in_pieces(moves, plain::is_in_cells(syntax.kind), store, game))
      return std::nullopt;
  } else if (!scanner.scan_line(text, found)) {
    return std::nullopt;
  }
  read.fen = formats::to_fen(pgn ? game.start : found.position);
  read.operations = found.operations;
  read.tokens.resize(game.plies);
  read.annotations.resize(options.annotations ? game.plies : 0);
  read.note(game.statement);
  for (const std::string_view tag : tags) {
    read.tags.emplace_back(tag);
    read.has_tags.push_back(tag.data() != nullptr);
  }
  return read;
}

/// Goes through a parsed chunk as a device and its host do.
inline void check_device(const formats::RecordFormat& format, const Syntax& syntax,
                         const formats::ReadOptions& options, const formats::RecordBatch& batch,
                         PlainCheck& check) {
  const std::string_view text = batch.text;
  const auto end_of_stretch = [&](std::size_t at) {
    do {
      at = text.find('\n', at) + 1;
    } while (at < text.size() && syntax.kind == plain::Kind::kPgn &&
             !plain::may_open_game(text.data(), static_cast<std::uint32_t>(at)));
    return at;
  };
  std::size_t row = 0;
  std::size_t line = 0;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    end = end_of_stretch(start);
    std::optional<ReadRecord> read =
        scan_as_device(text.substr(start, end - start), syntax, options);
    while (!read && format.next_boundary(text, end - 1) != end) end = end_of_stretch(end);
    const std::size_t first_line =
        std::exchange(line, line + formats::count_lines(text.substr(start, end - start)));
    const std::size_t first_row = row;
    while (row < batch.records.size() && batch.records[row].line < line) ++row;
    if (!read) continue;
    ++check.plain;
    read->index = batch.first_index + first_row;
    read->line = batch.first_line + first_line;
    ReadRecord expected = row == first_row + 1 ? describe(batch, first_row) : ReadRecord{};
    expected.offsets.clear();
    check.agrees &= *read == expected;
  }
}

inline void check_device(const formats::Cells& cells, const Syntax& syntax,
                         const formats::ReadOptions& options, const formats::RecordBatch& batch,
                         PlainCheck& check) {
  for (std::size_t row = 0; row < cells.row_count(); ++row) {
    auto read = scan_as_device(cells.row(cells.text->data(), row), syntax, options);
    if (!read) continue;
    ++check.plain;
    ReadRecord expected = describe(batch, row);
    expected.offsets.clear();
    read->index = expected.index;
    read->line = expected.line;
    check.agrees &= *read == expected;
  }
}

inline PlainCheck check_plain(std::string_view text, const formats::ReadOptions& options) {
  PlainCheck check;
  formats::Chunker chunker(std::make_shared<MemorySource>(text, MemorySource::Kind::kFile), options,
                           text.size());
  while (auto chunk = chunker.next()) {
    const formats::RecordBatch tolerant = formats::Chunk(*chunk).parse(false);
    const formats::RecordBatch quick = formats::Chunk(*chunk).parse(true);
    check.records += tolerant.records.size();
    check.agrees &=
        quick.records.size() == tolerant.records.size() && quick.line_count == tolerant.line_count;
    for (std::size_t row = 0; check.agrees && row < quick.records.size(); ++row) {
      check.agrees = describe(quick, row) == describe(tolerant, row);
    }
    const std::optional<Syntax> syntax = chunk->format->syntax();
    if (!syntax || chunk->lines_only) continue;
    if (plain::is_in_cells(syntax->kind)) {
      check_device(chunk->take_cells(), *syntax, options, tolerant, check);
    } else {
      check_device(*chunk->format, *syntax, options, tolerant, check);
    }
  }
  return check;
}

}  // namespace gridmate::test
