#include "host/formats/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "host/system/unicode.hpp"

namespace gridmate::formats {

std::size_t Bitmap::append(const std::uint64_t* words, std::size_t first, std::size_t end) {
  std::size_t set = 0;
  for (std::size_t count = 0; first < end; first += count, size_ += count) {
    count = std::min({end - first, 64 - first % 64, 64 - size_ % 64});
    const std::uint64_t bits = words[first / 64] >> first % 64 & ~std::uint64_t{0} >> (64 - count);
    if (size_ % 64 == 0) words_.push_back(0);
    words_.back() |= bits << size_ % 64;
    set += std::popcount(bits);
  }
  return set;
}

void Column::append_rows(ColumnView from, std::size_t first, std::size_t end) {
  if (first == end) return;
  null_count_ += end - first - valid_.append(from.validity, first, end);
  if (type_ == Type::kBool) {
    bools_.append(reinterpret_cast<const std::uint64_t*>(from.values), first, end);
  } else if (holds_characters()) {
    const std::int32_t shift = offsets_.back() - from.offsets[first];
    values_.append({from.values + from.offsets[first], from.values + from.offsets[end]});
    check_size();
    const auto added =
        offsets_.insert(offsets_.end(), from.offsets + first + 1, from.offsets + end + 1);
    if (shift != 0)
      std::for_each(added, offsets_.end(), [shift](std::int32_t& at) { at += shift; });
  } else {
    constexpr std::size_t kWidth = sizeof(std::uint64_t);
    values_.append({from.values + kWidth * first, from.values + kWidth * end});
  }
}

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
  system::append_as_utf8(bytes, values_);
  end_text();
}

Table::Table(const Schema& schema) {
  columns_.reserve(schema.size());
  for (const Field& field : schema) columns_.emplace_back(field.type);
}

void Table::append_rows(std::span<const ColumnView> from, std::size_t first, std::size_t end) {
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    columns_[column].append_rows(from[column], first, end);
  }
}

std::vector<ColumnView> Table::views() const {
  std::vector<ColumnView> views(columns_.size());
  std::ranges::transform(columns_, views.begin(), &Column::view);
  return views;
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
