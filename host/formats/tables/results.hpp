#pragma once

// How tables say who won a game and why, put into the words of PGN's Result and Termination.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace gridmate::formats {

struct ResultStyle {
  enum Columns : std::uint8_t {
    kResult,
    kWinner,    ///< as Lichess has it: "white", "black", or nothing in a draw
    kEachSide,  ///< as chess.com has it: "win" in one cell, and "timeout" in the other
  };

  Columns columns = kResult;
  std::string_view one{};  ///< what those numbers stand for, if that is clear
  std::string_view zero{};
};

/// A 0 is a loss beside 0.5, and a draw beside -1, so the first values of the column must tell.
ResultStyle result_style(ResultStyle::Columns columns, std::span<const std::string> values);

/// Whether Lichess would end a game with this word.
bool is_status(std::string_view word);

/// Each has nothing where the cell may stay as it is.
struct StatedEnd {
  std::optional<std::string_view> result;
  std::optional<std::string_view> termination;
};

StatedEnd in_pgn_words(const ResultStyle& style, std::string_view result,
                       std::string_view termination);

}  // namespace gridmate::formats
