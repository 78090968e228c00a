#pragma once

#include <optional>

#include "core/text/ascii.hpp"

namespace gridmate {

/// One operation of an EPD line, such as `bm e4;` or `D2 400`.
struct EpdOperation {
  std::string_view opcode;
  std::string_view operands;  ///< without their quotes, if they are one string; with escapes
};

/// A backslash in a string hides the next character, but for a quote that ends the operation, as in
/// "C:\"; then the quote after that opens another string.
constexpr bool is_escape(const char* at, const char* end) {
  if (end - at <= 2) return false;
  if (!stands_at(at + 1, "\";"sv)) return true;
  for (at += 3; at != end && *at != '"';) ++at;
  return at != end && (!is_blank(at[-1]) || at + 1 == end || at[1] == ';');
}

/// Removes the first operation from `operations`. Gives nothing when none is left.
constexpr std::optional<EpdOperation> next_operation(std::string_view& operations) {
  const char* const end = end_of(operations);
  const char* start = operations.data();
  while (start != end && (is_blank(*start) || *start == ';')) ++start;
  const char* stop = start;
  int quotes = 0;
  for (; stop != end && (quotes % 2 != 0 || *stop != ';'); ++stop) {
    quotes += *stop == '"';
    if (*stop == '\\' && quotes % 2 != 0 && is_escape(stop, end)) ++stop;
  }
  operations = text_between(stop, end);
  if (start == end) return std::nullopt;

  const char* blank = start;
  while (blank != stop && !is_blank(*blank)) ++blank;
  std::string_view operands = trim(text_between(blank, stop));
  if (quotes == 2 && operands.size() >= 2 && operands.front() == '"' && operands.back() == '"') {
    operands = {operands.data() + 1, operands.size() - 2};
  }
  return EpdOperation{text_between(start, blank), operands};
}

/// The operands of the first operation with this opcode.
constexpr std::optional<std::string_view> find_operation(std::string_view operations,
                                                         std::string_view opcode) {
  while (const auto operation = next_operation(operations)) {
    if (equal(operation->opcode, opcode)) return operation->operands;
  }
  return std::nullopt;
}

}  // namespace gridmate
