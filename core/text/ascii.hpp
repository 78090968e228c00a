#pragma once

// ASCII text, without locales. On a device, a string_view cannot search, compare or measure a
// literal, since that calls the C library: hence these loops, and "sv" after each literal.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/portability.hpp"

namespace gridmate {

using namespace std::string_view_literals;  // NOLINT(google-build-using-namespace)

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr bool is_file(char c) { return c >= 'a' && c <= 'h'; }
constexpr bool is_rank(char c) { return c >= '1' && c <= '8'; }
constexpr char to_lower(char c) { return is_letter(c) ? static_cast<char>(c | 0x20) : c; }

/// Control characters count as blanks: real files hold NUL and Ctrl-Z.
constexpr bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }

constexpr std::string_view text_between(const char* begin, const char* end) {
  return {begin, static_cast<std::size_t>(end - begin)};
}

constexpr const char* end_of(std::string_view text) { return text.data() + text.size(); }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Whether `word` stands at `at`. It reads no further than the first difference.
constexpr bool stands_at(const char* at, std::string_view word) {
  for (const char c : word) {
    if (*at++ != c) return false;
  }
  return true;
}

constexpr bool equal(std::string_view a, std::string_view b) {
  return a.size() == b.size() && stands_at(a.data(), b);
}

constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (to_lower(a[i]) != to_lower(b[i])) return false;
  }
  return true;
}

/// Whether `text` is one of the lower-case `words`, each of which a space follows. Only its letters
/// and digits count, in any case.
GM_OUTLINED bool is_among(std::string_view text, std::string_view words) {
  for (const char* at = words.data(); at != end_of(words); ++at) {
    bool same = true;
    for (std::size_t i = 0; same && i < text.size(); ++i) {
      if (!is_letter(text[i]) && !is_digit(text[i]) && (text[i] & 0x80) == 0) continue;
      same = *at == to_lower(text[i]);
      at += same;
    }
    if (same && *at == ' ') return true;
    while (*at != ' ') ++at;
  }
  return false;
}

/// Steps over `word` if it comes next.
constexpr bool skip(const char*& at, std::string_view word) {
  if (!stands_at(at, word)) return false;
  at += word.size();
  return true;
}

constexpr bool skip(const char*& at, char c) { return *at == c && ++at; }

/// Reads a run of digits, and says whether it has from one to `most`, which is nine or less.
constexpr bool take_digits(const char*& at, int most, std::uint32_t& number) {
  const char* const first = at;
  for (number = 0; is_digit(*at); ++at) number = 10 * number + static_cast<unsigned>(*at - '0');
  return at != first && at - first <= most;
}

/// Turns each "\r" that ends a line by itself into "\n". One at the very end counts as such.
inline void normalise_line_ends(std::span<char> text) {
  const std::string_view view(text.data(), text.size());
  for (auto at = view.find('\r'); at != std::string_view::npos; at = view.find('\r', at + 1)) {
    if (at + 1 == view.size() || view[at + 1] != '\n') text[at] = '\n';
  }
}

}  // namespace gridmate
