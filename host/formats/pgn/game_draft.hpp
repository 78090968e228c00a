#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "host/formats/pgn/elements.hpp"
#include "host/formats/records/records.hpp"

namespace gridmate::formats {

/// The game that a PGN parser is reading. Its moves are the tokens after the batch's last game.
class GameDraft {
 public:
  GameDraft(const ReadOptions& options, RecordBatch& batch)
      : options_(options), batch_(batch), tags_(options.tags.size()) {}

  std::size_t plies() const { return batch_.games.tokens.size() - batch_.games.offsets.back(); }

  void keep(const Tag& tag);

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
  Record record;
  Statement statement;

 private:
  bool has_null_move() const;
  void drop_double_forfeit();
  void forget();

  const ReadOptions& options_;
  RecordBatch& batch_;
  bool has_event_ = false;
  bool double_forfeit_ = false;
  std::string_view fen_;
  std::string_view variant_;
  std::vector<std::optional<std::string_view>> tags_;
};

}  // namespace gridmate::formats
