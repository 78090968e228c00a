#pragma once

// The small pieces of PGN. Each `take` function removes one from the front of a text, if it is
// there.

#include <optional>
#include <string>
#include <string_view>

#include "core/plain/cells.hpp"
#include "host/formats/records/records.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {

struct Tag {
  std::string_view name;
  std::string_view value;  ///< as written, with its escapes
  bool repaired = false;   ///< a quote or the closing bracket is missing
};

/// `[Name "value"]`, also in curly quotes, and with bare quotes or a last backslash in the value.
/// It may be wrapped.
std::optional<Tag> take_tag(std::string_view& text);

/// Appends the wanted tags of a game: its own, or else those of the row that it stands in.
void append_game_tags(RecordBatch& batch, std::span<const std::optional<std::string_view>> own,
                      const std::optional<plain::CellRow>& row);

/// "1-0", "0-1", "1/2-1/2", "1/2-0", "0-1/2" or "*", in their common spellings.
std::optional<Result> take_result(std::string_view& text);

/// Whether a line has no sign of a game: no tag, comment, first number, move or result.
bool is_prose(std::string_view line);

/// What says nothing about the main line: "$14", "!?", "+-", "e.p.", and their printed forms.
bool take_decoration(std::string_view& text);

/// From "(" to its ")". Says whether that was found; if not, it takes all.
bool take_variation(std::string_view& text);

/// Reads `[%clk 0:03:00]`, `[%emt 0:00:04]` and `[%eval -0.25]`, `[%eval -25,18]` or `[%eval #3]`
/// from a comment. Says whether the clock is like "1:29", which it takes for minutes and seconds.
bool read_annotation(std::string_view comment, Annotation& annotation);

}  // namespace gridmate::formats
