#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/plain/san.hpp"
#include "host/formats/simd.hpp"
#include <memory>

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
    const std::uint64_t word = bytes & (blanks ^ (blanks - 1)) >> 8;
    const char* end = text + std::countr_zero(blanks) / 8;

    Entry& entry = entries_[word * 0x9e3779b97f4a7c15 >> (64 - kIndexBits)];
    if (entry.word != word) [[unlikely]] {
      const char* const found = plain::scan_move(text, token);
      if (found == end && blanks != 0) entry = {word, token};
      return found;
    }
    token = entry.token;
    return end;
  }

 private:
  static constexpr int kIndexBits = 13;

  struct Entry {
    std::uint64_t word = ~std::uint64_t{0};  ///< no word has the highest bits
    MoveToken token;
  };

  std::array<Entry, 1 << kIndexBits> entries_;
};

}  // namespace gridmate::formats
