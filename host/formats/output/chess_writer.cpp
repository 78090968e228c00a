// PGN, EPD and FEN. A row without a game or a position is left out: the summary has its error.

#include <algorithm>

#include "core/diagnostic.hpp"
#include "core/text/ascii.hpp"
#include "host/formats/output/row_encoder.hpp"
#include "host/formats/output/writers.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::formats {
namespace {

std::size_t column_named(const Schema& schema, std::string_view name) {
  return std::ranges::find(schema, name, &Field::name) - schema.begin();
}

/// Splits the counters off a FEN.
std::pair<std::string_view, std::string_view> split_fen(std::string_view fen) {
  const std::size_t blank = fen.rfind(' ', fen.rfind(' ') - 1);
  return {fen.substr(0, blank), fen.substr(blank + 1)};
}

/// Other readers take a bare word for a move, so all but numbers stand in quotes.
std::string operand_of(const Column& column, std::size_t row) {
  std::string text = cell_text(column, row);
  if (column.type() != Type::kText && column.type() != Type::kBool && column.type() != Type::kList)
    return text;
  return pgn_string(text);
}

class ChessWriter final : public TableWriter {
 public:
  ChessWriter(const OutputOptions& options, Format format, const Codec* codec, Schema schema)
      : format_(format),
        codec_(codec),
        schema_(std::move(schema)),
        file_(options.path, options.syncs) {
    for (Field& field : schema_)
      std::ranges::replace_if(
          field.name, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
  }

  EncodedRows encode(const Table& table) const override {
    ByteBuffer text;
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      if (table[main_].is_null(row)) continue;
      if (format_ != Format::kEpd) {
        const std::string_view record = table[main_].text_at(row);
        text.append(is_terminal_ ? system::printable(record, "\n\t") : record);
        text.append("\n");
      } else if (nodes_ < schema_.size()) {
        append_count(table, row, text);
      } else {
        append_operations(table, row, text);
      }
    }
    if (text.size() == 0) return {};
    return {.bytes = compressed(codec_, std::move(text))};
  }

  void write(EncodedRows rows) override {
    is_empty_ &= rows.bytes.size() == 0;
    file_.write(rows.bytes.view());
  }

  void finish() override {
    if (is_empty_) file_.write(compressed(codec_, {}).view());
    file_.finish();
  }

 private:
  void append_operations(const Table& table, std::size_t row, ByteBuffer& text) const {
    const auto [fields, counters] = split_fen(table[main_].text_at(row));
    const std::size_t blank = counters.find(' ');
    std::string line(fields);
    line.append(" hmvc ").append(counters.substr(0, blank));
    line.append("; fmvn").append(counters.substr(blank)).append(";");
    for (std::size_t column = 0; column < schema_.size(); ++column) {
      if (column == main_ || table[column].is_null(row)) continue;
      line.append(" ").append(schema_[column].name).append(" ");
      line.append(operand_of(table[column], row)).append(";");
    }
    text.append(line + '\n');
  }

  /// The depths of one record share a line, as in a suite.
  void append_count(const Table& table, std::size_t row, ByteBuffer& text) const {
    if (table[nodes_].is_null(row)) return;
    const bool goes_on = row > 0 && !table[nodes_].is_null(row - 1) &&
                         table[main_].text_at(row - 1) == table[main_].text_at(row) &&
                         table[depth_].int_at(row - 1) < table[depth_].int_at(row);
    if (goes_on) {
      text.commit(text.data() + text.size() - 1);
    } else {
      text.append(table[main_].text_at(row));
    }
    text.append(" ;D" + cell_text(table[depth_], row) + " " + cell_text(table[nodes_], row) + "\n");
  }

  Format format_;
  const Codec* codec_;
  Schema schema_;
  system::OutputFile file_;
  std::size_t main_ = column_named(schema_, format_ == Format::kPgn ? kPgnColumn : "fen");
  std::size_t depth_ = column_named(schema_, "depth");
  std::size_t nodes_ = column_named(schema_, "nodes");
  bool is_terminal_ = file_.is_terminal();
  bool is_empty_ = true;
};

}  // namespace

std::unique_ptr<TableWriter> make_chess_writer(const OutputOptions& options, Format format,
                                               const Codec* codec, const Schema& schema) {
  const auto has = [&](std::string_view name) {
    return column_named(schema, name) < schema.size();
  };
  const bool is_suite = format == Format::kEpd && has("nodes") && has("depth") && !has("move") &&
                        !has("job") && !has("multiplicity") && !has("captures") && !has("unique");
  if (!has(format == Format::kPgn ? kPgnColumn : "fen") || (has("depth") && !is_suite)) {
    throw Failure<BadArgument>("these rows cannot be written as " +
                               std::string(kFormatNames[static_cast<std::size_t>(format)]) +
                               ": choose another " + OptionName{"format"} + ", such as csv");
  }
  return std::make_unique<ChessWriter>(options, format, codec, schema);
}

}  // namespace gridmate::formats
