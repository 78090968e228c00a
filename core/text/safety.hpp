#pragma once

// What a user's text needs before it may stand in a cell.

#include "core/text/ascii.hpp"

namespace gridmate {

constexpr bool is_control(char32_t c) { return c < 0x20 || (c >= 0x7f && c < 0xa0); }

/// These reorder the text that follows them.
constexpr bool is_direction_override(char32_t c) {
  return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

struct Character {
  char32_t code_point = 0;
  std::size_t size = 0;  ///< in the bytes that it was read from
};

/// The UTF-8 character that some bytes start with. Its size is 0 if they are not UTF-8.
constexpr Character first_character(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  if (lead < 0x80) return {lead, 1};
  const std::size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc0 || lead >= 0xf8 || size > bytes.size()) return {};
  char32_t code_point = lead & (0x7f >> size);
  for (std::size_t i = 1; i < size; ++i) {
    if ((bytes[i] & 0xc0) != 0x80) return {};
    code_point = code_point << 6 | (bytes[i] & 0x3f);
  }
  const char32_t smallest = size == 2 ? 0x80 : size == 3 ? 0x800 : 0x10000;
  const bool surrogate = code_point >= 0xd800 && code_point < 0xe000;
  if (code_point < smallest || code_point > 0x10ffff || surrogate) return {};
  return {code_point, size};
}

/// Whether it is UTF-8 that shows as it is, so that no format has to spell a character out.
constexpr bool is_printable_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto [code_point, size] = first_character(bytes);
    if (size == 0 || is_control(code_point) || is_direction_override(code_point)) return false;
    bytes.remove_prefix(size);
  }
  return true;
}

namespace detail {

/// As in "12", ".5" or "1.5e-3".
constexpr bool is_unsigned_number(std::string_view text) {
  const auto take = [&text](char one, char other) {
    const bool found = !text.empty() && (text.front() == one || text.front() == other);
    text.remove_prefix(found);
    return found;
  };
  const auto take_some_digits = [&text] {
    const std::size_t before = text.size();
    while (!text.empty() && is_digit(text.front())) text.remove_prefix(1);
    return text.size() != before;
  };
  const bool whole = take_some_digits();
  const bool fraction = take('.', '.') && take_some_digits();
  if (!whole && !fraction) return false;
  if (!take('e', 'E')) return text.empty();
  take('+', '-');
  return take_some_digits() && text.empty();
}

}  // namespace detail

/// Whether a spreadsheet would run it. Signed numbers, and dashes as in a null move, are harmless.
constexpr bool is_formula(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  if (text.empty()) return false;
  const char sign = text.front();
  if (sign != '+' && sign != '-') return sign == '=' || sign == '@';
  text.remove_prefix(1);
  bool only_dashes = true;
  for (const char c : text) only_dashes &= c == '-';
  return !only_dashes && !detail::is_unsigned_number(text);
}

/// A cell of CSV or TSV: quoted as in RFC 4180, and disarmed if it is a formula.
template <class Out>
GM_SHARED void spell_delimited(Out& out, std::string_view text, bool formula, char separator) {
  bool quoted = false;
  for (const char c : text) quoted |= c == separator || c == '"' || c == '\n' || c == '\r';
  if (quoted) out.put('"');
  if (formula) out.put('\'');
  for (const char c : text) {
    out.put_if(c == '"', '"');
    out.put(c);
  }
  if (quoted) out.put('"');
}

}  // namespace gridmate
