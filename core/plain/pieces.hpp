#pragma once

// Where the moves of a game may be cut, so that a warp's lanes can read them side by side. The text
// is dealt out in equal shares. What the shares before it leave open tells a lane where the first
// move of the main line starts in its own. That is only a guess, which scan_piece() checks.

#include "core/text/ascii.hpp"

namespace gridmate::plain {

GM_INLINE std::string_view share_of(std::string_view moves, std::uint32_t number,
                                    std::uint32_t shares) {
  const auto size = static_cast<std::uint32_t>(moves.size());
  return text_between(moves.data() + size * number / shares,
                      moves.data() + size * (number + 1) / shares);
}

/// The comment and the variations that are open at some place.
struct Nesting {
  bool in_comment = false;
  int depth = 0;

  GM_INLINE void pass(char c) {
    in_comment = c == '{' || (in_comment && c != '}');
    depth += in_comment ? 0 : (c == '(') - (c == ')');
  }
};

/// Comments do not nest, so the last brace of a text tells whether it ends in one. 0 if it has
/// none.
GM_INLINE char last_brace(std::string_view share) {
  for (const char* at = end_of(share); at != share.data();) {
    if (*--at == '{' || *at == '}') return *at;
  }
  return 0;
}

/// The first place in a share of `moves` where a piece may start, or null.
GM_INLINE const char* find_cut(std::string_view moves, std::string_view share, Nesting open) {
  for (const char* at = share.data(); at != end_of(share); open.pass(*at++)) {
    if (open.in_comment || open.depth != 0 || at == moves.data() || !is_blank(at[-1])) continue;
    // Only the first piece may have move 1, and a move stays with its number.
    if (is_digit(*at) && !stands_at(at, "1."sv)) return at;
    if (!is_letter(*at)) continue;
    const std::string_view before = trim(text_between(moves.data(), at));
    if (!before.empty() && before.back() != '.') return at;
  }
  return nullptr;
}

}  // namespace gridmate::plain
