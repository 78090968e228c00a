#pragma once

// Small helpers for text as people type it.

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include "core/text/ascii.hpp"

namespace gridmate::formats {

inline constexpr std::size_t kNowhere = std::string_view::npos;
inline constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
inline constexpr std::string_view kNoBreakSpace = "\xc2\xa0";

/// Removes `prefix` from the front of `text`, if it is there.
constexpr bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Removes a hyphen, or any of the dashes that word processors make of one.
constexpr bool consume_dash(std::string_view& text) {
  if (consume(text, "-")) return true;
  const bool dash =
      text.size() >= 3 && text.starts_with("\xe2\x80") && text[2] >= '\x90' && text[2] <= '\x95';
  if (dash) text.remove_prefix(3);
  return dash || consume(text, "\xe2\x88\x92");
}

/// What word processors make of a double quote, in UTF-8 and in Windows-1252.
inline constexpr std::array<std::string_view, 8> kCurlyQuotes = {"“", "”",    "„",    "«",
                                                                 "»", "\x93", "\x94", "\x84"};

constexpr bool consume_curly_quote(std::string_view& text) {
  return std::ranges::any_of(kCurlyQuotes,
                             [&](std::string_view quote) { return consume(text, quote); });
}

/// A lone byte of Windows-1252 is a quote only where it ends no character of UTF-8.
constexpr std::string_view without_last_curly_quote(std::string_view text) {
  for (const std::string_view quote : kCurlyQuotes) {
    if (!text.ends_with(quote)) continue;
    const std::string_view rest = text.substr(0, text.size() - quote.size());
    if (quote.size() > 1 || rest.empty() || (rest.back() & 0x80) == 0) return rest;
  }
  return text;
}

/// A piece of the input as a message shows it: in quotes, short, and without control characters.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 32;
  std::size_t length = text.size();
  if (length > kLongest) {
    length = kLongest;
    while (length > kLongest - 3 && (text[length] & 0xc0) == 0x80) --length;  // whole characters
  }
  std::string shown = "'";
  for (const char c : text.substr(0, length)) {
    shown += static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? '?' : c;
  }
  return shown + (length < text.size() ? "...'" : "'");
}

}  // namespace gridmate::formats
