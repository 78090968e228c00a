#include "host/formats/tables/delimited.hpp"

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
std::size_t reach_over_lines(Dialect dialect) { return dialect.look_ahead - 64; }

/// No header has this many columns. Of the cells past them, only the last with a text is kept.
void add_cell(std::vector<RawCell>& cells, RawCell cell) {
  if (cells.size() <= kSampleBytes) {
    cells.push_back(cell);
  } else if (!cell.text.empty()) {
    cells.back() = cell;
  }
}

void append_unquoted(const RawCell& cell, ByteBuffer& out) {
  std::string_view text = cell.text;
  for (std::size_t quote = 0; cell.quoted && (quote = text.find('"')) != kNowhere;) {
    out.append(text.substr(0, quote + 1));
    text.remove_prefix(quote + 2);
  }
  out.append(text);
}

class DelimitedFormat final : public TableFormat {
 public:
  DelimitedFormat(Dialect dialect, std::vector<std::string> names, TableLayout layout,
                  const ReadOptions& options)
      : TableFormat(std::move(layout), options), dialect_(dialect), names_(std::move(names)) {}

  std::size_t look_ahead() const override { return dialect_.look_ahead; }

  /// A line may be the inside of a cell only if the next quote can close one.
  std::size_t next_boundary(std::string_view text, std::size_t from) const override {
    for (;;) {
      from = TableFormat::next_boundary(text, from);
      const auto closing =
          find_closing_quote(text.substr(from), dialect_.delimiter, reach_over_lines(dialect_));
      if (closing == kNowhere) return from;
      from += closing;
    }
  }

  Cells gather(std::string_view text) const override {
    Cells rows = empty_cells();
    if (holds_games()) rows.text->room(text.size());
    std::vector<RawCell> cells;
    std::uint32_t line = 0;
    while (!text.empty()) {
      const std::string_view before = text;
      const bool closed = take_row(text, dialect_, cells);
      const std::string_view row = before.substr(0, before.size() - text.size());
      if (row.size() > kMaxRecordBytes) {
        rows.add_error(too_long_error(), line);
      } else if (!closed) {
        rows.add_error({"bad_row", "a quote is not closed at the end of its field, within " +
                                       std::to_string(dialect_.look_ahead >> 10) + " KB"},
                       line);
      } else if (holds_games() && is_misaligned(cells)) {
        rows.add_error({"bad_row",
                        "the row has more fields than the header: quote those that "
                        "hold the separator"},
                       line);
      } else if (holds_a_record(cells)) {
        add_row(rows, line, [&](std::size_t slot, ByteBuffer& out) {
          if (column_of(slot) >= cells.size()) return false;
          append_unquoted(cells[column_of(slot)], out);
          return true;
        });
      }
      line += row.find('\n') + 1 == row.size() ? 1 : count_lines(row);
    }
    rows.lines.back() = line;
    return rows;
  }

  /// A device splits the rows of a plain table of positions itself.
  std::optional<Syntax> syntax() const override {
    std::optional<Syntax> syntax = TableFormat::syntax();
    // A header that comes again is no record, and the scanner would take this one for one.
    if (!syntax || holds_games() || column_of(plain::kVariantCell) != kNowhere ||
        std::ranges::any_of(names_, resembles_fen)) {
      return syntax;
    }
    const auto narrow = [&](std::size_t slot) {
      return static_cast<std::uint32_t>(std::min<std::size_t>(column_of(slot), UINT32_MAX));
    };
    syntax = Syntax{plain::Kind::kTable, dialect_.delimiter, narrow(plain::kFenCell)};
    for (std::size_t tag = 0; tag < options().tags.size(); ++tag)
      syntax->tag_columns.push_back(narrow(plain::kRoles + tag));
    return syntax;
  }

 private:
  std::size_t column_of(std::size_t slot) const {
    return layout().slots[slot].column.value_or(kNowhere);
  }

  /// Moves that are cut short at a separator would pass for a whole game.
  bool is_misaligned(std::span<const RawCell> cells) const {
    return cells.size() > names_.size() && !cells[0].text.starts_with('#') &&
           std::ranges::any_of(cells.subspan(names_.size()), has_text);
  }

  static bool has_text(const RawCell& cell) { return !cell.text.empty(); }

  /// Empty rows, comments and the headers of files that were joined do not.
  bool holds_a_record(const std::vector<RawCell>& cells) const {
    const std::size_t main = column_of(holds_games() ? plain::kMovesCell : plain::kFenCell);
    const bool comment = cells[0].text.starts_with('#') && (main == 0 || main >= cells.size());
    return !comment && !std::ranges::equal(cells, names_, {}, &RawCell::text) &&
           std::ranges::any_of(cells, has_text);
  }

  Dialect dialect_;
  std::vector<std::string> names_;
};

}  // namespace

bool take_row(std::string_view& text, Dialect dialect, std::vector<RawCell>& cells) {
  const char delimiter = dialect.delimiter;
  cells.clear();
  consume(text, kUtf8Mark);
  const auto line_length = [&text] { return std::min(text.find('\n'), text.size()); };
  const char* line_end = text.data() + line_length();
  for (;;) {
    text = without_padding(text, delimiter);
    const std::string_view line(text.data(), line_end);
    std::size_t closing = kNowhere;
    if (line.starts_with('"')) {
      closing =
          find_closing_quote(text.substr(1), delimiter, line.size() + reach_over_lines(dialect));
      if (closing == kNowhere && find_single_quote(line.substr(1)) == kNowhere) {
        take_line(text);
        return false;
      }
    }
    if (closing != kNowhere) {
      add_cell(cells, {text.substr(1, closing), true});
      text = without_padding(text.substr(closing + 2), delimiter);
      if (text.data() > line_end) line_end = text.data() + line_length();
    } else {
      const std::string_view cell = line.substr(0, line.find(delimiter));
      add_cell(cells, {trim(cell)});
      text.remove_prefix(cell.size());
    }
    if (text.empty() || consume(text, "\n")) return true;
    text.remove_prefix(1);
  }
}

FirstRows first_rows_of(std::string_view text, char delimiter) {
  FirstRows rows;
  std::vector<RawCell> cells;
  ByteBuffer value;
  for (std::size_t row = 0; !text.empty(); ++row) {
    take_row(text, {delimiter, kLookAheadForGames}, cells);
    for (std::size_t column = 0; column < cells.size(); ++column) {
      value.clear();
      append_unquoted(cells[column], value);
      rows.add(row, column, value.view());
    }
  }
  return rows;
}

std::unique_ptr<RecordFormat> make_delimited_format(Dialect dialect, std::vector<std::string> names,
                                                    TableLayout layout,
                                                    const ReadOptions& options) {
  return std::make_unique<DelimitedFormat>(dialect, std::move(names), std::move(layout), options);
}

}  // namespace gridmate::formats
