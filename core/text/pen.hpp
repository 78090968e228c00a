#pragma once

// Spellers write to a pen. A device runs each twice: with a Ruler, to learn where every row goes,
// and then with a Pen.

#include "core/text/ascii.hpp"

namespace gridmate {

struct Ruler {
  std::uint32_t size = 0;

  bool operator==(const Ruler&) const = default;

  GM_INLINE void put(char /*c*/) { ++size; }
  GM_INLINE void put(std::string_view text) { size += static_cast<std::uint32_t>(text.size()); }
  GM_INLINE void put_if(bool wanted, char /*c*/) { size += wanted; }

  template <class Unsigned>
  GM_INLINE void put_digits(Unsigned /*number*/, int digits) {
    size += digits;
  }
};

struct Pen {
  char* at;

  bool operator==(const Pen&) const = default;

  GM_INLINE void put(char c) { *at++ = c; }

  GM_INLINE void put(std::string_view text) {
    for (const char c : text) put(c);
  }

  /// Takes no branch, and so writes either way: something else must be put after it.
  GM_INLINE void put_if(bool wanted, char c) {
    *at = c;
    at += wanted;
  }

  /// The last `digits` of a number.
  template <class Unsigned>
  GM_INLINE void put_digits(Unsigned number, int digits) {
    at += digits;
    for (char* digit = at; digits-- > 0; number /= 10) {
      *--digit = static_cast<char>('0' + number % 10);
    }
  }
};

template <class Out, class Unsigned>
GM_INLINE void spell_number(Out& out, Unsigned number) {
  int digits = 1;
  for (Unsigned rest = number; rest >= 10; rest /= 10) ++digits;
  out.put_digits(number, digits);
}

/// With as few decimals as it needs.
template <class Out>
GM_INLINE void spell_thousandths(Out& out, std::uint64_t thousandths) {
  spell_number(out, thousandths / 1000);
  auto fraction = static_cast<unsigned>(thousandths % 1000);
  if (fraction == 0) return;
  int digits = 3;
  for (; fraction % 10 == 0; fraction /= 10) --digits;
  out.put('.');
  out.put_digits(fraction, digits);
}

}  // namespace gridmate
