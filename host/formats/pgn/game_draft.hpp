#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/plain/cells.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/pgn/elements.hpp"
#include "host/formats/records/records.hpp"

namespace gridmate::formats {

/// The game that a PGN parser is reading. Its moves are the tokens after the batch's last game.
class GameDraft {
 public:
  GameDraft(const ReadOptions& options, RecordBatch& batch)
      : options_(options), batch_(batch), tags_(options.tags.size()) {}

  std::size_t plies() const { return batch_.games.tokens.size() - batch_.games.offsets.back(); }

  /// Takes the cells of a table's row for the tags that the game turns out to lack.
  void start_from(plain::CellRow row);

  void keep(const Tag& tag);

  /// Whether White's move 1 may still come, although the game has moves.
  bool awaits_first_move() const;

  /// Notes a lone "N" before the next move: Scid's mark of a novelty, or else a knight.
  void doubt_next_move() { doubts_.push_back(plies()); }

  /// Notes that the last move's clock is like "1:29", which may be hours and minutes.
  void doubt_last_clock() { short_clocks_.push_back(plies() - 1); }

  /// Whether this is an Event or FEN tag, and the game has one already.
  bool has_opening_tag(const Tag& tag) const;

  /// Adds a warning, unless the game has it already.
  void warn(const Diagnostic& warning);

  /// Adds the game to the batch, if one has begun, and makes way for the next.
  void finish();

  /// Likewise for tags without movetext, which are a game only if they give a result or a FEN.
  void finish_bare_tags();

  bool begun = false;
  bool in_movetext = false;
  bool numbers_from_zero = false;  ///< its last move number was 0
  Record record;
  Statement statement;

 private:
  std::span<const MoveToken> tokens() const { return std::span(batch_.games.tokens).last(plies()); }
  ParsedFen starting_position() const;
  void settle_doubts(Position position);
  void settle_clocks();
  void check_result_cell();
  void keep_result(std::string_view value);
  void drop_double_forfeit();
  void forget();

  const ReadOptions& options_;
  RecordBatch& batch_;
  bool has_event_ = false;
  bool double_forfeit_ = false;
  std::string_view fen_;
  std::string_view variant_;
  std::string_view time_control_;
  bool has_fen_ = false;
  std::vector<std::optional<std::string_view>> tags_;
  std::optional<plain::CellRow> row_;
  std::vector<std::size_t> doubts_;
  std::vector<std::size_t> short_clocks_;
};

}  // namespace gridmate::formats
