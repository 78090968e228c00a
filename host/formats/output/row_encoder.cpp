#include "host/formats/output/row_encoder.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cstring>
#include <deque>
#include <span>
#include "core/rows/line.hpp"
#include "core/text/pen.hpp"

namespace gridmate::formats {
namespace {

constexpr std::size_t kLongestScalar = 24;   // a double: -1.7976931348623157e+308
constexpr std::size_t kMostPunctuation = 7;  // {null} and a line end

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

GM_INLINE ByteBuffer encode_lines(const EscapedColumns& escaped, std::span<const std::string> keys,
                                  char separator, std::vector<std::size_t>* starts) {
  const std::span<const Column* const> columns = escaped.all();
  const std::size_t rows = columns.empty() ? 0 : columns[0]->size();
  std::size_t bound = escaped.size_bound();
  for (const std::string& key : keys) bound += key.size() * rows;
  ByteBuffer text;
  Pen pen{text.room(bound)};
  for (std::size_t row = 0; row < rows; ++row) {
    LineSpeller line(pen, separator);
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const Column& column = *columns[index];
      line.add(keys[index], column.type(), column.is_null(row), [&](char between) {
        char* const value = std::exchange(pen.at, write_value(column, row, pen.at));
        if (between != ' ' && column.type() == Type::kList)
          std::replace(value, pen.at, ' ', between);
      });
    }
    line.finish();
    if (starts != nullptr) starts->push_back(pen.at - text.data());
  }
  text.commit(pen.at);
  return text;
}

}  // namespace

RowEncoder::RowEncoder(const Schema& schema, DelimitedEscape escape)
    : escape_(escape), keys_(schema.size()) {
  for (const Field& field : schema) {
    header_ += escape(field.name) + (&field == &schema.back() ? '\n' : escape.separator);
  }
}

RowEncoder::RowEncoder(const Schema& schema, JsonEscape escape) : escape_(escape) {
  for (const Field& field : schema) keys_.push_back('"' + escape(field.name) + "\":");
}

char RowEncoder::separator() const {
  const auto* delimited = std::get_if<DelimitedEscape>(&escape_);
  return delimited != nullptr ? delimited->separator : kJsonLines;
}

ByteBuffer RowEncoder::encode(const Table& table, std::vector<std::size_t>* starts) const {
  if (starts != nullptr) starts->assign(1, 0);
  // Each call becomes a loop without the other's branches.
  const char mark = separator();
  if (mark == kJsonLines) return encode_lines({table, JsonEscape{}}, keys_, kJsonLines, starts);
  return encode_lines({table, std::get<DelimitedEscape>(escape_)}, keys_, mark, starts);
}

std::string cell_text(const Column& column, std::size_t row) {
  if (column.holds_characters()) return std::string(column.text_at(row));
  std::array<char, kLongestScalar + ByteBuffer::kPadding> text{};
  return {text.data(), write_value(column, row, text.data())};
}

}  // namespace gridmate::formats
