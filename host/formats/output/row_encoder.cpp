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

struct HostPen : Pen {
  using Pen::put;
  GM_INLINE void put(std::string_view text) {
    if (text.size() == 1) return put(text[0]);
    at = std::copy(text.begin(), text.end(), at);
  }
};

/// The characters of a column must need no more escapes. `room` takes those of a real number.
GM_INLINE Cell cell_at(const Column& column, std::size_t row, char* room) {
  if (column.is_null(row)) return {};
  switch (column.type()) {
    case Type::kBool: return Cell::of(column.bool_at(row));
    case Type::kInt: return Cell::of(column.int_at(row));
    case Type::kUint: return Cell::of(column.uint_at(row));
    case Type::kReal:
      return Cell::word(text_between(room, fmt::format_to(room, "{}", column.real_at(row))));
    default: return {.kind = Cell::kWord, .text = column.text_at(row)};
  }
}

/// Nothing if its characters can stand as they are.
template <class Escape>
std::optional<Column> escaped(const Column& column, const Escape& escape) {
  const bool needs_commas = std::is_same_v<Escape, JsonEscape> && column.type() == Type::kList;
  if (!needs_commas && (column.type() != Type::kText || escape.is_plain(column))) return {};
  Column copy(column.type());
  for (std::size_t row = 0; row < column.size(); ++row) {
    const std::string_view text = column.text_at(row);
    if (column.is_null(row)) {
      copy.append_null();
    } else if (needs_commas) {
      copy.append_ascii(text.size(), [&](char* out) {
        return std::ranges::replace_copy(text, out, ' ', ',').out;
      });
    } else {
      copy.append_text(escape(text));
    }
  }
  return copy;
}

}  // namespace

RowEncoder::RowEncoder(const Schema& schema, DelimitedEscape escape) : escape_(escape) {
  for (const Field& field : schema) {
    header_ += escape(field.name) + (&field == &schema.back() ? '\n' : escape.separator);
    leads_.emplace_back(leads_.empty() ? 0 : 1, escape.separator);
  }
}

RowEncoder::RowEncoder(const Schema& schema, JsonEscape escape) : escape_(escape) {
  for (const Field& field : schema)
    leads_.push_back(fmt::format("{}\"{}\":", leads_.empty() ? '{' : ',', escape(field.name)));
}

char RowEncoder::separator() const {
  const auto* delimited = std::get_if<DelimitedEscape>(&escape_);
  return delimited != nullptr ? delimited->separator : kJsonLines;
}

ByteBuffer RowEncoder::encode(const Table& table, std::vector<std::size_t>* starts) const {
  std::deque<Column> copies;
  std::vector<std::pair<std::string_view, const Column*>> columns;
  std::size_t bound = 0;
  for (const Column& column : table.columns()) {
    std::optional<Column> copy =
        std::visit([&](const auto& how) { return escaped(column, how); }, escape_);
    const Column& shown = copy ? copies.emplace_back(std::move(*copy)) : column;
    const std::string_view lead = leads_[columns.size()];
    columns.emplace_back(lead, &shown);
    bound +=
        shown.size() * (lead.size() + kMostPunctuation + kLongestScalar) + shown.values().size();
  }
  if (starts != nullptr) starts->assign(1, 0);
  ByteBuffer text;
  HostPen pen{{text.room(bound)}};
  const char between = separator();
  std::array<char, kLongestScalar> room;
  for (std::size_t row = 0, rows = table.row_count(); row < rows; ++row) {
    LineSpeller line(pen, between);
    for (const auto& [lead, column] : columns)
      line.add(lead, cell_at(*column, row, room.data()), column->type());
    line.finish();
    if (starts != nullptr) starts->push_back(pen.at - text.data());
  }
  text.commit(pen.at);
  return text;
}

std::string cell_text(const Column& column, std::size_t row) {
  if (column.holds_characters()) return std::string(column.text_at(row));
  std::array<char, 2 * kLongestScalar> room{};
  Pen pen{&room[kLongestScalar]};
  spell(pen, cell_at(column, row, room.data()), column.type());
  return {&room[kLongestScalar], pen.at};
}

}  // namespace gridmate::formats
