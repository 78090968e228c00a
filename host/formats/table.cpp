#include "host/formats/table.hpp"

#include <fmt/format.h>

#include "host/formats/unicode.hpp"

namespace gridmate::formats {

void Column::append_null() {
  if (holds_characters()) {
    offsets_.push_back(offsets_.back());
  } else if (type_ == Type::kBool) {
    bools_.append(false);
  } else {
    values_.commit(std::fill_n(values_.room(sizeof(std::uint64_t)), sizeof(std::uint64_t), '\0'));
  }
  valid_.append(false);
  ++null_count_;
}

void Column::append_count(Count value) {
  constexpr std::size_t kMaxDigits = 39;
  append_ascii(kMaxDigits, [value](char* out) { return fmt::format_to(out, "{}", value); });
}

void Column::append_text(std::string_view bytes) {
  append_as_utf8(bytes, values_);
  end_text();
}

Table::Table(const Schema& schema) {
  columns_.reserve(schema.size());
  for (const Field& field : schema) columns_.emplace_back(field.type);
}

std::string to_decimal(Count count) { return fmt::format("{}", count); }

std::optional<Count> parse_count(std::string_view digits) {
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos)
    return std::nullopt;
  Count count = 0;
  for (const char c : digits) count = saturating_add(saturating_multiply(count, 10), c - '0');
  return count;
}

}  // namespace gridmate::formats
