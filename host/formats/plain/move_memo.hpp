#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include <memory>
#include "core/plain/san.hpp"
#include "host/formats/simd.hpp"

namespace gridmate::formats {

/// Remembers what scan_move() made of short words. A few thousand of them spell nearly all moves,
/// and looking one up takes no branch on its form, which no processor could predict.
class MoveMemo {
 public:
  static MoveMemo& of_this_thread() {
    thread_local const auto memo = std::make_unique<MoveMemo>();
    return *memo;
  }

  /// Does what scan_move() does, but reads eight bytes.
  const char* scan(const char* text, MoveToken& token) {
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    const auto bytes = load<std::uint64_t>(text);
    const std::uint64_t blanks =
        (bytes - kOnes * '!') & ~bytes & kOnes << 7;  // the lowest is exact
    const int size = std::countr_zero(blanks) / 8;
    // An odd factor maps words one to one, so the place and the rest of the product name a word.
    const std::uint64_t word = bytes & (blanks ^ (blanks - 1)) >> 8;
    const std::uint64_t product = word * (0x9e3779b97f4a7c15 << (64 - 8 * kLongestWord));
    Entry& entry = entries_[product >> (64 - kIndexBits)];
    const auto rest = static_cast<std::uint32_t>(product >> (64 - 8 * kLongestWord - 1));
    Scan found{text + size, entry.token};
    if (entry.rest != rest || size > kLongestWord) [[unlikely]] {
      found = scan_slowly(text);
      if (found.end == text + size && size <= kLongestWord) entry = {rest, found.token};
    }
    token = std::bit_cast<MoveToken>(found.token);
    return found.end;
  }

 private:
  static constexpr int kLongestWord = 5;
  static constexpr int kIndexBits = 14;
  static_assert(8 * kLongestWord - kIndexBits < 32);

  struct Entry {
    std::uint32_t rest = 1;  ///< that of a word is even
    std::uint32_t token = 0;
  };

  struct Scan {
    const char* end;
    std::uint32_t token;
  };

  [[gnu::noinline]] static Scan scan_slowly(const char* text) {
    MoveToken token;
    const char* const end = plain::scan_move(text, token);
    return {end, std::bit_cast<std::uint32_t>(token)};
  }

  std::array<Entry, 1 << kIndexBits> entries_;
};

}  // namespace gridmate::formats
