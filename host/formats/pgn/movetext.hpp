#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/board/position.hpp"
#include "host/formats/pgn/elements.hpp"

namespace gridmate::formats {

/// Spells a game's text again, in the standard's export format. It keeps comments, NAGs and
/// variations, and makes a comment of any word that PGN has no place for.
class MovetextWriter {
 public:
  /// Takes all that stands before, between or after the moves of the main line.
  void add_remarks(std::string_view text);

  /// `written` is the move as the text has it, with its marks.
  void add_move(const Position& position, Move move, std::string_view written);

  const std::vector<Tag>& tags() const { return tags_; }

  /// Whether the text has been valid PGN as it stood.
  bool was_valid() const { return was_valid_; }

  /// The brackets that would close what the text has left open.
  std::string closers() const { return (has_open_comment_ ? "}" : "") + std::string(depth_, ')'); }

  /// In lines of under 80 characters, each with its end.
  std::string finish(std::string_view result);

 private:
  bool take_a_tag(std::string_view& text);
  void take_word(std::string_view& text);
  void add_comment(std::string_view words);
  bool add_glyph(std::string_view marks);
  void put(std::string_view word);

  std::vector<Tag> tags_;
  std::string text_;
  std::size_t line_start_ = 0;
  std::size_t depth_ = 0;  ///< of variations
  bool needs_number_ = true;
  bool was_valid_ = true;
  bool has_open_comment_ = false;
};

}  // namespace gridmate::formats
