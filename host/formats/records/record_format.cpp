#include "host/formats/records/record_format.hpp"

#include "core/error.hpp"
#include "host/formats/excerpt.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/san.hpp"
#include "host/formats/pgn/boundary.hpp"
#include "host/formats/records/delimited.hpp"
#include "host/formats/records/lines.hpp"

namespace gridmate::formats {
namespace {

constexpr std::string_view kDelimiters = "\t,;|";

std::vector<std::string> cells_of(std::string_view text, char delimiter) {
  std::vector<RawCell> cells;
  take_row(text, delimiter, cells);
  std::vector<std::string> texts;
  texts.reserve(cells.size());
  for (const RawCell& cell : cells) texts.emplace_back(cell.text);
  return texts;
}

bool resembles_json(std::string_view line) {
  return consume(line, "{") && trim(line).starts_with('"') &&
         line.find(':') != std::string_view::npos;
}

bool starts_with_move(std::string_view line) {
  const std::size_t start = line.find_first_not_of("0123456789. \t");
  if (start == std::string_view::npos) return false;
  const std::string text = std::string(line.substr(start, 16)) + "\n";
  MoveToken token;
  const char* end = parse_move(text.data(), token);
  return end != nullptr && is_blank(*end);
}

bool resembles_pgn(std::string_view line) {
  return starts_with_tag(line) || line.starts_with('{') ||
         equal_ignoring_case(line.substr(0, 5), "[pgn]") ||
         (is_digit(line[0]) && line.find('.') < 4 && starts_with_move(line));
}

/// Looks at one line after another until one gives the format away.
class Recogniser {
 public:
  explicit Recogniser(const ReadOptions& options) : options_(options) {}

  Recognition run(std::string_view sample) {
    for (std::size_t number = 0; !sample.empty(); ++number) {
      const std::string_view rest = sample;
      const std::string_view line = content_of(take_line(sample));
      if (line.empty()) continue;
      if (resembles_json(line))
        return {make_json_lines_format(options_), 0, json_field_names(line)};
      if (resembles_pgn(line)) return {make_pgn_format(options_)};
      // A header may start with "#", but a comment is no header for having "fen" in it.
      if (is_remark(line) && (line[0] != '#' || line.starts_with("# "))) continue;
      if (auto table = as_header(line, number)) return std::move(*table);
      if (is_remark(line)) continue;
      if (auto table = as_row(rest)) return std::move(*table);
      if (resembles_fen(line)) return fen_lines();
      undecided_.push_back({line, number});
    }
    if (!undecided_.empty() && starts_with_move(undecided_.front().text)) {
      return {make_pgn_format(options_)};
    }
    return fen_lines();
  }

 private:
  struct Line {
    std::string_view text;
    std::size_t number;
  };

  /// A line that names the FEN column.
  std::optional<Recognition> as_header(std::string_view line, std::size_t number) const {
    const std::string wanted = options_.fen_column.empty() ? "fen" : options_.fen_column;
    const auto is_wanted = [&](std::string_view name) { return equal_ignoring_case(name, wanted); };
    for (const char delimiter : kDelimiters) {
      const std::vector<std::string> names = cells_of(line, delimiter);
      if (std::ranges::any_of(names, is_wanted) && std::ranges::none_of(names, resembles_fen)) {
        return table({delimiter, names, find_column(names, wanted).value_or(0)}, number + 1);
      }
    }
    return std::nullopt;
  }

  /// A row with a position in one of its cells, under a header that does not say "fen", or none.
  std::optional<Recognition> as_row(std::string_view text) const {
    for (const char delimiter : kDelimiters) {
      const std::vector<std::string> cells = cells_of(text, delimiter);
      const auto fen = std::ranges::find_if(cells, resembles_fen);
      if (cells.size() < 2 || fen == cells.end() || fen->find(' ') == std::string::npos) continue;

      TableLayout layout{delimiter, {}, static_cast<std::size_t>(fen - cells.begin())};
      const std::size_t header_lines = find_header(layout, cells.size());
      // An EPD line has semicolons, and may have commas in its operations or tabs in its FEN.
      const ParsedFen parsed = parse_fen(*fen);
      const bool epd = delimiter == ';' || !parsed.operations.empty() ||
                       std::ranges::count(parsed.warnings, "short_fen", &Diagnostic::code) > 0 ||
                       cells[1].find(';') != std::string::npos;
      if (layout.fen_column == 0 && header_lines == 0 && epd) continue;

      if (!options_.fen_column.empty()) {
        const auto column = find_column(layout.names, options_.fen_column);
        if (!column || *column >= cells.size()) throw_missing_column();
        layout.fen_column = column.value_or(0);
      }
      return table(std::move(layout), header_lines);
    }
    return std::nullopt;
  }

  /// Takes names from the first earlier line that has the right width and no broken position.
  std::size_t find_header(TableLayout& layout, std::size_t width) const {
    for (const Line& line : undecided_) {
      std::vector<std::string> names = cells_of(line.text, layout.delimiter);
      if (names.size() == width && !names[layout.fen_column].empty() &&
          std::ranges::count(names[layout.fen_column], '/') < 2 && !names.back().empty()) {
        layout.names = std::move(names);
        return line.number + 1;
      }
    }
    return 0;
  }

  Recognition table(TableLayout layout, std::size_t header_lines) const {
    return {make_delimited_format(layout, options_), header_lines, std::move(layout.names)};
  }

  Recognition fen_lines() const {
    if (!undecided_.empty() && !options_.fen_column.empty()) throw_missing_column();
    return {make_epd_format(options_)};
  }

  [[noreturn]] void throw_missing_column() const {
    throw Failure(OptionName{"fen_column"} + ": there is no column " +
                  excerpt(options_.fen_column));
  }

  const ReadOptions& options_;
  std::vector<Line> undecided_;
};

}  // namespace

std::size_t RecordFormat::next_boundary(std::string_view text, std::size_t from) const {
  const std::size_t line_end = text.find('\n', from);
  return line_end == std::string_view::npos ? text.size() : line_end + 1;
}

Recognition recognise(std::string_view sample, const ReadOptions& options) {
  return Recogniser(options).run(sample);
}

}  // namespace gridmate::formats
