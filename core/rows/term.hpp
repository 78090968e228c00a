#pragma once

// The values of an expression, and what its operators make of them, with SQL's nulls.

#include <cmath>
#include <cstdint>

#include "core/board/bitboard.hpp"
#include "core/text/ascii.hpp"

namespace gridmate {

/// Holds any sum of 64-bit numbers, and most products.
using Wide = __int128_t;

struct Term {
  enum Kind : std::uint8_t {
    kNull,
    kNumber,  ///< also a truth, as 0 or 1
    kWide,    ///< a whole number too large for `number` to be exact
    kText,
  };

  Kind kind = kNull;
  double number = 0;
  Wide wide = 0;
  std::string_view text;

  GM_INLINE static Term of(double value) { return {kNumber, value}; }
  GM_INLINE static Term truth(bool holds) { return {kNumber, holds ? 1.0 : 0.0}; }
  GM_INLINE static Term words(std::string_view value) { return {.kind = kText, .text = value}; }
  GM_INLINE static Term whole(std::uint64_t value) {
    return {value >> 53 ? kWide : kNumber, static_cast<double>(value), value};
  }
  GM_INLINE static Term exactly(Wide value) {
    const auto rounded = static_cast<double>(value);
    return {fabs(rounded) >= 0x1p53 ? kWide : kNumber, rounded, value};
  }

  /// Takes only the fields that count. A copy of the whole would wait for the stores that made it.
  GM_INLINE void become(const Term& other) {
    kind = other.kind;
    number = other.number;
    if (kind == kWide) wide = other.wide;
    if (kind == kText) text = other.text;
  }

  GM_INLINE bool is_whole() const {
    return kind == kWide || (fabs(number) < 0x1p53 && number == floor(number));
  }
  GM_INLINE Wide as_whole() const {
    return kind == kWide ? wide : static_cast<std::int64_t>(number);
  }

  GM_INLINE bool is_true() const { return kind != kNull && number != 0; }
  GM_INLINE bool is_false() const { return kind != kNull && number == 0; }
};

/// A decimal without an exponent, or else a null.
GM_OUTLINED Term number_in(std::string_view text) {
  text = trim(text);
  const bool negative = !text.empty() && text[0] == '-';
  if (negative || (!text.empty() && text[0] == '+')) text.remove_prefix(1);
  std::uint64_t digits = 0;
  double scale = 0;  // until the point
  bool has_digit = false;
  for (const char c : text) {
    if (c == '.' && scale == 0) {
      scale = 1;
    } else if (!is_digit(c) || (scale == 0 && digits > (UINT64_MAX - (c - '0')) / 10)) {
      return {};
    } else if (scale == 0 || digits < std::uint64_t{1} << 49) {
      digits = 10 * digits + (c - '0');
      scale *= 10;
    }
    has_digit |= c != '.';
  }
  if (!has_digit) return {};
  if (scale <= 1) return negative ? Term::exactly(-Wide{digits}) : Term::whole(digits);
  return Term::of((negative ? -1.0 : 1.0) *
                  (static_cast<double>(digits) / (scale == 0 ? 1 : scale)));
}

namespace detail {

/// 0, 1 or 2 for less, equal or greater. Texts are ordered by their bytes.
GM_INLINE int order_of(const Term& a, const Term& b) {
  const auto order = [](auto x, auto y) { return x < y ? 0 : x == y ? 1 : 2; };
  if (a.kind == Term::kWide && b.kind == Term::kWide) return order(a.wide, b.wide);
  if (a.kind != Term::kText) return order(a.number, b.number);
  for (std::size_t i = 0; i < a.text.size() && i < b.text.size(); ++i) {
    if (a.text[i] != b.text[i])
      return order(static_cast<unsigned char>(a.text[i]), static_cast<unsigned char>(b.text[i]));
  }
  return order(a.text.size(), b.text.size());
}

GM_INLINE Term both(const Term& a, const Term& b) {
  if (a.is_false() || b.is_false()) return Term::truth(false);
  return a.is_true() && b.is_true() ? Term::truth(true) : Term{};
}

GM_INLINE Term either(const Term& a, const Term& b) {
  if (a.is_true() || b.is_true()) return Term::truth(true);
  return a.is_false() && b.is_false() ? Term::truth(false) : Term{};
}

/// "%" is any text, and "_" one character. Only the last "%" ever needs to take more.
GM_INLINE bool is_like(std::string_view text, std::string_view pattern, bool any_case) {
  const auto after_character = [text](std::size_t at) {
    while (++at < text.size() && (text[at] & 0xc0) == 0x80) {
    }
    return at;
  };
  std::size_t at = 0;
  std::size_t in_pattern = 0;
  std::size_t after_percent = 0;
  std::size_t taken_to = 0;
  while (at < text.size()) {
    const bool has_more = in_pattern < pattern.size();
    const char c = has_more ? pattern[in_pattern++] : '\0';
    if (c == '%') {
      after_percent = in_pattern;
      taken_to = at;
    } else if (c == '_') {
      at = after_character(at);
    } else if (has_more && (any_case ? to_lower(c) == to_lower(text[at]) : c == text[at])) {
      ++at;
    } else if (after_percent == 0) {
      return false;
    } else {
      in_pattern = after_percent;
      at = taken_to = after_character(taken_to);
    }
  }
  while (in_pattern < pattern.size() && pattern[in_pattern] == '%') ++in_pattern;
  return in_pattern == pattern.size();
}

/// Of whole numbers, whose result in doubles is `rounded`.
GM_OUTLINED Term calculated_exactly(Wide x, Wide y, char sign, double rounded) {
  if (sign == '%') return Term::exactly(x % y);
  if (sign == '/') return x % y == 0 ? Term::exactly(x / y) : Term::of(rounded);
  if (fabs(rounded) >= 0x1p126) return {};
  return Term::exactly(sign == '+' ? x + y : sign == '-' ? x - y : x * y);
}

GM_INLINE Term calculated(const Term& a, const Term& b, char sign) {
  const double x = a.number;
  const double y = b.number;
  if (y == 0 && (sign == '/' || sign == '%')) return {};
  const double rounded = sign == '+'   ? x + y
                         : sign == '-' ? x - y
                         : sign == '*' ? x * y
                         : sign == '/' ? x / y
                                       : fmod(x, y);
  const bool is_wide = a.kind == Term::kWide || b.kind == Term::kWide || fabs(rounded) >= 0x1p53;
  return is_wide && a.is_whole() && b.is_whole()
             ? calculated_exactly(a.as_whole(), b.as_whole(), sign, rounded)
             : Term::of(rounded);
}

/// A negative number has those of two's complement. Says whether it has 64 bits at all.
GM_INLINE bool bits_of(const Term& term, std::uint64_t& bits) {
  if (term.kind == Term::kNull || !term.is_whole()) return false;
  const Wide whole = term.as_whole();
  bits = static_cast<std::uint64_t>(whole);
  return whole >= INT64_MIN && whole <= UINT64_MAX;
}

GM_INLINE Term bit_count(const Term& term) {
  std::uint64_t bits = 0;
  return bits_of(term, bits) ? Term::of(popcount(bits)) : Term{};
}

GM_INLINE Term bitwise(const Term& a, const Term& b, char sign) {
  std::uint64_t x = 0;
  std::uint64_t y = 0;
  if (!bits_of(a, x) || !bits_of(b, y)) return {};
  if (sign == '&' || sign == '|') return Term::whole(sign == '&' ? x & y : x | y);
  if (sign == '~') return Term::whole(x ^ y);
  if (b.number < 0) return {};
  return Term::whole(y >= 64 ? 0 : sign == '<' ? x << y : x >> y);
}

}  // namespace detail
}  // namespace gridmate
