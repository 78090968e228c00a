#pragma once

// Tells from a sample whether a text is CSV or the like, and finds its header.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/formats/records/record_format.hpp"
#include "host/formats/tables/layout.hpp"

namespace gridmate::formats {

struct SampleLine {
  std::string_view text;   ///< without the blanks around it
  std::string_view whole;  ///< with them, since a tab there may stand for an empty cell
  std::size_t number;      ///< from 0
  std::string_view rest;   ///< of the sample, after it
};

/// The table of which `line` is the header, if that names a column of games or positions.
std::optional<Recognition> table_under_header(const SampleLine& line, const ReadOptions& options);

/// The table that has the row which `text` starts with, if a position or the wanted moves stand in
/// it. Its header, if it has one, is among the lines `above`.
std::optional<Recognition> table_with_row(std::string_view text, std::span<const SampleLine> above,
                                          const ReadOptions& options);

/// Whether it is a list whose first item is a move.
bool is_list_of_game(std::string_view text);

bool resembles_game(std::string_view cell);

/// The cells of a line, by the separator that gives most.
std::vector<std::string> names_in(std::string_view line);

}  // namespace gridmate::formats
