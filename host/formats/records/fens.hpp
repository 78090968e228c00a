// Positions, or games, that are given as texts in memory.
#pragma once

#include <optional>
#include <string_view>

#include "host/formats/notation/fen.hpp"
#include "host/formats/records/chunks.hpp"

namespace gridmate::formats {

/// What stands for a file's name in rows and messages.
inline constexpr std::string_view kFensSource = "fens";
inline constexpr std::size_t kUsualFenBytes = 64;

/// Texts, any of which may be missing. Any number of threads may read them at once.
class Fens {
 public:
  virtual ~Fens() = default;
  virtual std::size_t size() const = 0;
  virtual std::optional<std::string_view> at(std::size_t index) const = 0;
};

/// Whether the first of the texts hold a game, and none of those a position.
bool are_games(const Fens& texts);

/// The texts as the rows of a table of games, or else of lines of EPD.
Recognition recognise_texts(const Fens& texts, const ReadOptions& options);

/// A FEN, or "startpos".
ParsedFen parse_position(std::string_view text, bool chess960);

}  // namespace gridmate::formats
