#include "host/formats/tables/header.hpp"

#include <array>

#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/formats/pgn/pgn.hpp"
#include "host/formats/records/lines.hpp"
#include "host/formats/tables/delimited.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {
namespace {

using Texts = std::vector<std::string>;

constexpr std::string_view kDelimiters = "\t,;|";

Texts cells_of(std::string_view text, char delimiter) {
  std::vector<RawCell> cells;
  take_row(text, {delimiter, kLookAheadForGames}, cells);
  Texts texts;
  texts.reserve(cells.size());
  for (const RawCell& cell : cells) texts.emplace_back(cell.text);
  return texts;
}

/// `rows` is the sample from the first row on.
Recognition table(char delimiter, const Texts& names, std::size_t header_lines,
                  std::string_view rows, TableLayout layout, const ReadOptions& options) {
  const bool has_long_cells = layout.holds_games && rows.find('"') != kNowhere;
  const Dialect dialect{delimiter, has_long_cells ? kLookAheadForGames : kLookAhead};
  return {.format = make_delimited_format(dialect, names, std::move(layout), options),
          .header_lines = header_lines,
          .column_names = header_lines > 0 ? names : Texts()};
}

/// Whether two cells differ in their numbers at most, as "a1" and "a2" do.
bool are_alike(std::string a, std::string b) {
  const auto is_numeric = [](char c) { return is_digit(c) || c == '-' || c == '+' || c == '.'; };
  if (a.empty() || b.empty()) return false;
  std::erase_if(a, is_numeric);
  std::erase_if(b, is_numeric);
  return a == b;
}

/// Whether a line above a table's first sound `row` is its header, and not a row with a bad
/// position.
bool is_header(const Texts& names, const Texts& row, std::size_t main) {
  if (names.size() != row.size() || names[main].empty() || names.back().empty() ||
      std::ranges::count(names[main], '/') >= 2) {
    return false;
  }
  // pandas numbers the columns that have no names.
  if (names[main] == std::to_string(main) || names[main] == std::to_string(main - 1)) return true;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (are_alike(names[column], row[column])) return false;
  }
  return true;
}

bool names_positions(std::string name) {
  std::ranges::transform(name, name.begin(), to_lower);
  return std::ranges::any_of(std::array{"fen", "epd", "pos", "board"},
                             [&](const char* part) { return name.find(part) != kNowhere; });
}

/// An EPD line has semicolons, and may have commas in its operations or tabs in its FEN.
bool is_epd(const Texts& cells, char delimiter) {
  const ParsedFen parsed = parse_fen(cells[0]);
  return delimiter == ';' || !parsed.operations.empty() ||
         std::ranges::count(parsed.warnings, "short_fen", &Diagnostic::code) > 0 ||
         cells[1].find(';') != std::string::npos;
}

/// Where a row has the moves that are asked for by number, or else a position.
std::optional<std::size_t> main_column(const Texts& cells, const ReadOptions& options) {
  if (!options.moves_column.empty()) {
    const std::size_t column = find_column({}, options.moves_column).value_or(kNowhere);
    if (column < cells.size() && resembles_game(cells[column])) return column;
    return std::nullopt;
  }
  const auto fen = std::ranges::find_if(cells, resembles_fen);
  if (fen == cells.end() || fen->find(' ') == std::string::npos) return std::nullopt;
  return fen - cells.begin();
}

}  // namespace

std::optional<Recognition> table_under_header(const SampleLine& line, const ReadOptions& options) {
  const std::string& asked =
      options.moves_column.empty() ? options.fen_column : options.moves_column;
  const auto is_wanted = [&](std::string_view name) {
    return equal_ignoring_case(name, asked.empty() ? "fen" : asked);
  };
  for (const char delimiter : kDelimiters) {
    const Texts names = cells_of(line.whole, delimiter);
    const bool is_named = std::ranges::any_of(names, is_wanted);
    if (std::ranges::any_of(names, resembles_fen) ||
        !(is_named || (asked.empty() && std::ranges::any_of(names, names_moves)))) {
      continue;
    }
    auto layout = choose_layout(names, first_rows_of(line.rest, delimiter), options);
    if (!layout) throw Failure(why_no_layout(names, options));
    // A title such as "PGN" is no header, and neither is one above a table of positions.
    const bool is_title = !layout->holds_games || starts_with_tag(trim(line.rest));
    if (is_named || !is_title)
      return table(delimiter, names, line.number + 1, line.rest, std::move(*layout), options);
  }
  return std::nullopt;
}

std::optional<Recognition> table_with_row(std::string_view text, std::span<const SampleLine> above,
                                          const ReadOptions& options) {
  for (const char delimiter : kDelimiters) {
    const Texts cells = cells_of(text, delimiter);
    const std::optional<std::size_t> main = main_column(cells, options);
    if (cells.size() < 2 || !main) continue;

    const auto header = std::ranges::find_if(above, [&](const SampleLine& line) {
      return is_header(cells_of(line.whole, delimiter), cells, *main);
    });
    const bool has_header = header != above.end();
    if (!has_header && *main == 0 && options.moves_column.empty() && is_epd(cells, delimiter))
      continue;

    const Texts names = has_header ? cells_of(header->whole, delimiter) : Texts(cells.size());
    auto layout = choose_layout(names, first_rows_of(text, delimiter), options);
    if (!layout) throw Failure(why_no_layout(names, options));
    if (has_header && !names_positions(names[*main]) && options.fen_column.empty() &&
        !layout->holds_games) {
      layout->note = "line " + std::to_string(header->number + 1) +
                     " was taken for a header, and " + excerpt(names[*main]) +
                     " for the name of the positions";
    }
    return table(delimiter, names, has_header ? header->number + 1 : 0, text, std::move(*layout),
                 options);
  }
  return std::nullopt;
}

bool is_list_of_game(std::string_view text) {
  if (!is_list_of_moves(text)) return false;
  text.remove_prefix(text.find_first_not_of("['\" "));
  return starts_with_move(text.substr(0, text.find_first_of("'\",]")));
}

bool resembles_game(std::string_view cell) {
  return starts_with_move(cell) || starts_with_tag(cell) || has_start_mark(cell) ||
         is_list_of_game(cell);
}

std::vector<std::string> names_in(std::string_view line) {
  Texts most;
  for (const char delimiter : kDelimiters) {
    if (Texts names = cells_of(line, delimiter); names.size() > most.size())
      most = std::move(names);
  }
  return most;
}

}  // namespace gridmate::formats
