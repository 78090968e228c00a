#include "host/formats/records/delimited.hpp"

#include <charconv>

#include "host/formats/notation/fen.hpp"
#include "host/formats/records/lines.hpp"

namespace gridmate::formats {
namespace {

/// The first quote that is not one of a doubled pair.
std::size_t find_single_quote(std::string_view text) {
  std::size_t at = text.find('"');
  while (at != kNowhere && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

std::string_view without_padding(std::string_view text, char delimiter) {
  while (!text.empty() && is_blank(text[0]) && text[0] != delimiter && text[0] != '\n') {
    text.remove_prefix(1);
  }
  return text;
}

bool at_cell_end(std::string_view text, char delimiter) {
  text = without_padding(text, delimiter);
  return text.empty() || text[0] == delimiter || text[0] == '\n';
}

/// Where the quoted cell that `text` starts within is closed, if it is so within `reach` bytes.
std::size_t find_closing_quote(std::string_view text, char delimiter, std::size_t reach) {
  const std::size_t at = find_single_quote(text.substr(0, reach + 1));
  return at < reach && at_cell_end(text.substr(at + 1), delimiter) ? at : kNowhere;
}

/// A cell that spans lines must close well within the sight of next_boundary().
constexpr std::size_t kReachOverLines = kLookAhead - 64;

std::string unquoted(const RawCell& cell) {
  std::string text;
  for (std::size_t i = 0; i < cell.text.size(); ++i) {
    text += cell.text[i];
    i += cell.quoted && cell.text[i] == '"';
  }
  return text;
}

class DelimitedFormat final : public RecordFormat {
 public:
  DelimitedFormat(TableLayout layout, const ReadOptions& options)
      : layout_(std::move(layout)), chess960_(options.chess960) {
    for (const std::string& tag : options.tags) {
      tag_columns_.push_back(find_column(layout_.names, tag).value_or(kNowhere));
    }
    if (options.cells.empty() || !find_column(layout_.names, options.cells[0])) return;
    for (const std::string& name : options.cells) {
      cell_columns_.push_back(find_column(layout_.names, name).value_or(kNowhere));
    }
  }

  /// A line may be the inside of a cell only if the next quote can close one.
  std::size_t next_boundary(std::string_view text, std::size_t from) const override {
    for (;;) {
      from = RecordFormat::next_boundary(text, from);
      const auto closing =
          find_closing_quote(text.substr(from), layout_.delimiter, kReachOverLines);
      if (closing == kNowhere) return from;
      from += closing;
    }
  }

  void parse(RecordBatch& batch, std::string_view text) const override {
    std::vector<RawCell> cells;
    for (std::uint32_t& line = batch.line_count; !text.empty();) {
      const std::string_view before = text;
      const bool closed = take_row(text, layout_.delimiter, cells);
      const std::string_view row = before.substr(0, before.size() - text.size());
      if (row.size() > kMaxRecordBytes) {
        batch.add_error(too_long_error(), line);
      } else if (!closed) {
        batch.add_error({"bad_row", "a quote is not closed at the end of its field"}, line);
      } else if (holds_a_record(cells)) {
        add_record(cells, line, batch);
      }
      line += std::ranges::any_of(cells, &RawCell::quoted) ? count_lines(row) : 1;
    }
  }

  std::optional<Syntax> syntax() const override {
    if (!cell_columns_.empty()) return std::nullopt;  // a device keeps no cells
    // A header that comes again is no record, and the scanner would take this one for one.
    if (std::ranges::any_of(layout_.names, resembles_fen)) return std::nullopt;
    const auto narrow = [](std::size_t column) {
      return static_cast<std::uint32_t>(std::min<std::size_t>(column, UINT32_MAX));
    };
    Syntax syntax{plain::Kind::kTable, layout_.delimiter, narrow(layout_.fen_column)};
    std::ranges::transform(tag_columns_, std::back_inserter(syntax.tag_columns), narrow);
    return syntax;
  }

 private:
  /// Empty rows, comments and the headers of files that were joined do not.
  bool holds_a_record(const std::vector<RawCell>& cells) const {
    const bool comment = cells[0].text.starts_with('#') &&
                         (layout_.fen_column == 0 || layout_.fen_column >= cells.size());
    return !comment && !std::ranges::equal(cells, layout_.names, {}, &RawCell::text) &&
           std::ranges::any_of(cells, [](const RawCell& cell) { return !cell.text.empty(); });
  }

  void add_record(const std::vector<RawCell>& cells, std::uint32_t line, RecordBatch& batch) const {
    if (layout_.fen_column < cells.size() && !cells[layout_.fen_column].text.empty()) {
      batch.add_position(cells[layout_.fen_column].text, line, chess960_);
    } else {
      const std::string cause = "nothing in column " + std::to_string(layout_.fen_column + 1);
      batch.records.push_back({.line = line, .errors = {{"missing_fen", cause}}});
    }
    for (std::size_t tag = 0; tag < tag_columns_.size(); ++tag) {
      if (tag_columns_[tag] >= cells.size()) {
        batch.tags[tag].append_null();
      } else if (const RawCell& cell = cells[tag_columns_[tag]]; cell.quoted) {
        batch.tags[tag].append_text(unquoted(cell));
      } else {
        batch.tags[tag].append_text(cell.text);
      }
    }
    if (cell_columns_.empty()) return;
    std::vector<std::string>& kept = batch.add_cells();
    for (const std::size_t column : cell_columns_)
      kept.push_back(column < cells.size() ? unquoted(cells[column]) : "");
  }

  TableLayout layout_;
  bool chess960_;
  std::vector<std::size_t> tag_columns_;
  std::vector<std::size_t> cell_columns_;
};

}  // namespace

bool take_row(std::string_view& text, char delimiter, std::vector<RawCell>& cells) {
  cells.clear();
  consume(text, kUtf8Mark);
  const auto line_length = [&text] { return std::min(text.find('\n'), text.size()); };
  const char* line_end = text.data() + line_length();
  for (;;) {
    text = without_padding(text, delimiter);
    const std::string_view line(text.data(), line_end);
    std::size_t closing = kNowhere;
    if (line.starts_with('"')) {
      closing = find_closing_quote(text.substr(1), delimiter, line.size() + kReachOverLines);
      if (closing == kNowhere && find_single_quote(line.substr(1)) == kNowhere) {
        take_line(text);
        return false;
      }
    }
    if (closing != kNowhere) {
      cells.push_back({text.substr(1, closing), true});
      text = without_padding(text.substr(closing + 2), delimiter);
      if (text.data() > line_end) line_end = text.data() + line_length();
    } else {
      const std::string_view cell = line.substr(0, line.find(delimiter));
      cells.push_back({trim(cell)});
      text.remove_prefix(cell.size());
    }
    if (text.empty() || consume(text, "\n")) return true;
    text.remove_prefix(1);
  }
}

std::optional<std::size_t> find_column(const std::vector<std::string>& names,
                                       std::string_view name_or_number) {
  auto found = std::ranges::find(names, name_or_number);
  if (found == names.end()) {
    found = std::ranges::find_if(
        names, [&](std::string_view name) { return equal_ignoring_case(name, name_or_number); });
  }
  if (found != names.end()) return found - names.begin();
  std::size_t number = 0;
  const char* end = name_or_number.data() + name_or_number.size();
  if (std::from_chars(name_or_number.data(), end, number).ptr != end || number == 0) return {};
  return number - 1;
}

std::unique_ptr<RecordFormat> make_delimited_format(TableLayout layout,
                                                    const ReadOptions& options) {
  return std::make_unique<DelimitedFormat>(std::move(layout), options);
}

}  // namespace gridmate::formats
