#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "core/engines/backend.hpp"
#include "core/rows/rules.hpp"
#include "core/rules/ruling.hpp"
#include "host/cpu/helpmate/search.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/formats/records/records.hpp"

namespace gridmate::jobs {

/// What a Searcher adds to a batch. Each is empty, or has an entry for each of its positions.
/// Only those of its rows mean something, and for winnability those that end their games.
struct Analysis {
  std::vector<Screening> screenings;
  std::vector<winnability::Verdicts> verdicts;
  std::vector<winnability::Decision> decisions;  ///< of a full search
  std::vector<Ruling> rulings;                   ///< by game
  std::vector<ForcedMate> mates;
  std::vector<Wdl> wdl;
};

/// Moves that follow one another from a position, in UCI with spaces between.
inline std::string to_uci_line(Position position, std::span<const Move> line) {
  std::string text;
  for (const Move move : line) {
    text.append(text.empty() ? "" : " ").append(formats::to_uci(position, move));
    position = play(position, move);
  }
  return text;
}

/// One row of the output: a record, or with --per-ply one position of a game.
struct Row {
  static constexpr std::uint32_t kNoSlot = formats::Record::kNoItem;

  std::uint32_t record = 0;
  std::uint32_t slot = kNoSlot;  ///< its place in `positions` and `labels`, unless it is an error
  std::uint32_t ply = 0;
};

/// What a table of plies says of the game of one position: see stored_plies.hpp.
struct Stored {
  bool move = false;
  bool declared = false;
  bool game_key = false;
  bool ends_game = false;

  bool has(Fact fact) const {
    if (fact == Fact::kUci || fact == Fact::kSan || fact == Fact::kMoveIndex) return move;
    return fact == Fact::kDeclared ? declared : fact == Fact::kGameKey && game_key;
  }
};

/// A batch of records, and what a backend has made of them.
struct LabelledBatch {
  formats::RecordBatch input;
  std::vector<Row> rows;
  std::vector<Replay> replays;      ///< one for each of input.games
  std::vector<Position> positions;  ///< these have one entry for each row that is no error
  std::vector<Labels> labels;
  std::vector<Move> moves;  ///< only for games with --per-ply; means nothing at a game's last ply
  std::vector<GameKey> game_keys;  ///< one for each of input.games, if they are needed
  std::vector<int> matched_at;     ///< one for each record, if the job looks for a ply
  std::vector<Counts> counts;      ///< of `unique` in parts, for each position
  std::vector<Stored> stored;      ///< for each position, if they come from a table of plies
  Analysis analysis;
  const RowRules* rules = nullptr;

  // What a HostRow has last given views of.
  mutable std::array<std::pair<std::optional<std::uint32_t>, std::string>, 2>
      last_lines;  ///< with their games
  mutable std::array<std::string, 2> last_messages;

  const formats::Record& record(Row row) const { return input.records[row.record]; }
  std::uint64_t index(Row row) const { return input.index_of(row.record); }
  std::uint64_t line(Row row) const { return input.first_line + record(row).line; }

  // These take a row of a game that is no error.
  const Replay& replay(Row row) const { return replays[record(row).item]; }
  const Statement& statement(Row row) const { return input.statements[record(row).item]; }
  bool is_last_of_game(Row row) const { return row.ply == replay(row).plies; }
  std::uint32_t last_slot(Row row) const { return row.slot + replay(row).plies - row.ply; }

  /// It lasts until that of another game is asked for.
  std::string_view main_line(Row row, Notation notation) const;

  bool opens_record(std::size_t number) const {
    return number == 0 || rows[number - 1].record != rows[number].record;
  }

  struct Slots {
    std::vector<std::uint32_t> ends;    ///< the last of each game that has a row
    std::vector<std::uint32_t> others;  ///< those of the other rows
  };

  Slots slots_in_use() const;

  Place place(Row row) const { return {input.source, line(row)}; }
};

/// Labels numbered records. A game with a move that cannot be played becomes an error, and a record
/// with neither an item nor an error has no row.
LabelledBatch label_batch(formats::RecordBatch input, LabelEngine& engine, bool per_ply);

}  // namespace gridmate::jobs
