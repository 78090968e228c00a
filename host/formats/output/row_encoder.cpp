#include "host/formats/output/row_encoder.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cstring>
#include <deque>
#include <span>
#include "core/rows/line.hpp"

namespace gridmate::formats {
namespace {

constexpr std::size_t kLongestScalar = 24;  // a double: -1.7976931348623157e+308
constexpr std::size_t kMostPunctuation = 6;

/// Copies whole vectors, which the padding of a ByteBuffer allows at both ends.
inline char* copy_padded(std::string_view text, char* out) {
  constexpr std::size_t kStep = ByteBuffer::kPadding;
  for (std::size_t done = 0; done < text.size(); done += kStep) {
    std::memcpy(out + done, text.data() + done, kStep);
  }
  return out + text.size();
}

inline char* write_int(std::int64_t value, char* out) {
  if (value < 0 || value >= 100) return std::to_chars(out, out + kLongestScalar, value).ptr;
  // Move counts are as often one digit as two, which a branch would mispredict.
  const auto small = static_cast<unsigned>(value);
  *out = static_cast<char>('0' + small / 10);
  out += static_cast<int>(small >= 10);
  *out = static_cast<char>('0' + small % 10);
  return out + 1;
}

inline char* write_bool(bool value, char* out) {
  constexpr std::array<std::array<char, 8>, 2> kWords{{{"false"}, {"true"}}};
  std::memcpy(out, kWords[static_cast<int>(value)].data(), 8);
  return out + 5 - static_cast<int>(value);
}

GM_INLINE char* write_value(const Column& column, std::size_t row, char* out) {
  switch (column.type()) {
    case Type::kBool: return write_bool(column.bool_at(row), out);
    case Type::kInt: return write_int(column.int_at(row), out);
    case Type::kUint: return std::to_chars(out, out + kLongestScalar, column.uint_at(row)).ptr;
    case Type::kReal: return fmt::format_to(out, "{}", column.real_at(row));
    case Type::kText:
    case Type::kList:
    case Type::kCount: break;
  }
  return copy_padded(column.text_at(row), out);
}

/// The columns of a table, those with special characters replaced by escaped copies.
class EscapedColumns {
 public:
  template <class Escape>
  EscapedColumns(const Table& table, const Escape& escape) {
    for (const Column& column : table.columns()) {
      assert(column.size() == table.row_count());
      const bool plain = column.type() != Type::kText || escape.is_plain(column);
      columns_.push_back(plain ? &column : &escaped_copy(column, escape));
    }
  }

  const std::vector<const Column*>& all() const { return columns_; }

  std::size_t size_bound() const {
    std::size_t bound = 0;
    for (const Column* column : columns_) {
      bound += column->size() * kMostPunctuation;
      bound +=
          column->holds_characters() ? column->values().size() : column->size() * kLongestScalar;
    }
    return bound;
  }

 private:
  template <class Escape>
  const Column& escaped_copy(const Column& column, const Escape& escape) {
    Column& copy = copies_.emplace_back(Type::kText);
    for (std::size_t row = 0; row < column.size(); ++row) {
      if (column.is_null(row)) {
        copy.append_null();
      } else {
        copy.append_text(escape(column.text_at(row)));
      }
    }
    return copy;
  }

  std::deque<Column> copies_;
  std::vector<const Column*> columns_;
};

ByteBuffer encode_delimited(const Table& table, const DelimitedEscape& escape,
                            std::vector<std::size_t>* starts) {
  const EscapedColumns columns(table, escape);
  const std::span<const Column* const> all = columns.all();
  const std::size_t rows = table.row_count();
  const char separator = escape.separator;
  ByteBuffer text;
  char* out = text.room(columns.size_bound());
  for (std::size_t row = 0; row < rows; ++row) {
    const char* line = out;
    for (const Column* column : all) {
      if (!column->is_null(row)) out = write_value(*column, row, out);
      *out++ = separator;
    }
    if (--out == line) out = std::fill_n(out, 2, '"');  // readers would pass over a blank line
    *out++ = '\n';
    if (starts != nullptr) starts->push_back(out - text.data());
  }
  text.commit(out);
  return text;
}

ByteBuffer encode_json(const Table& table, const std::vector<std::string>& keys,
                       std::vector<std::size_t>* starts) {
  const EscapedColumns columns(table, JsonEscape{});
  std::size_t bound = columns.size_bound();
  for (const std::string& key : keys) bound += key.size() * table.row_count();
  ByteBuffer text;
  char* out = text.room(bound);
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    for (std::size_t index = 0; index < keys.size(); ++index) {
      const Column& column = *columns.all()[index];
      out = std::copy(keys[index].begin(), keys[index].end(), out);
      if (column.is_null(row)) {
        out = std::copy_n("null", 4, out);
        continue;
      }
      if (column.type() == Type::kList) {
        *out++ = '[';
        out = std::ranges::replace_copy(column.text_at(row), out, ' ', ',').out;
        *out++ = ']';
        continue;
      }
      if (column.holds_characters()) *out++ = '"';
      out = write_value(column, row, out);
      if (column.holds_characters()) *out++ = '"';
    }
    out = std::copy_n("}\n", 2, out);
    if (starts != nullptr) starts->push_back(out - text.data());
  }
  text.commit(out);
  return text;
}

}  // namespace

RowEncoder::RowEncoder(const Schema& schema, DelimitedEscape escape) : escape_(escape) {
  for (const Field& field : schema) {
    header_ += escape(field.name) + (&field == &schema.back() ? '\n' : escape.separator);
  }
}

RowEncoder::RowEncoder(const Schema& schema, JsonEscape escape) : escape_(escape) {
  for (const Field& field : schema) {
    keys_.push_back(fmt::format("{}\"{}\":", keys_.empty() ? '{' : ',', escape(field.name)));
  }
}

char RowEncoder::separator() const {
  const auto* delimited = std::get_if<DelimitedEscape>(&escape_);
  return delimited != nullptr ? delimited->separator : kJsonLines;
}

std::string RowEncoder::lead(std::size_t column) const {
  return separator() == kJsonLines ? keys_[column] : std::string(column == 0 ? 0 : 1, separator());
}

ByteBuffer RowEncoder::encode(const Table& table, std::vector<std::size_t>* starts) const {
  if (starts != nullptr) starts->assign(1, 0);
  const auto* delimited = std::get_if<DelimitedEscape>(&escape_);
  return delimited != nullptr ? encode_delimited(table, *delimited, starts)
                              : encode_json(table, keys_, starts);
}

std::string cell_text(const Column& column, std::size_t row) {
  if (column.holds_characters()) return std::string(column.text_at(row));
  std::array<char, kLongestScalar + ByteBuffer::kPadding> text{};
  return {text.data(), write_value(column, row, text.data())};
}

}  // namespace gridmate::formats
