#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "host/formats/notation/san.hpp"
#include "host/formats/simd.hpp"

namespace gridmate::formats {

/// Remembers what parse_move() made of short words. A few thousand of them spell nearly all moves,
/// and looking one up takes no branch on its form, which no processor could predict.
class MoveMemo {
 public:
  /// Like parse_move(), but only for a move of up to seven bytes before a blank. Eight are read.
  const char* parse(const char* text, MoveToken& token) {
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    const auto bytes = load<std::uint64_t>(text);
    const std::uint64_t blanks =
        (bytes - kOnes * '!') & ~bytes & kOnes << 7;  // the lowest is exact
    if (blanks == 0) return nullptr;
    const std::uint64_t word = bytes & (blanks ^ (blanks - 1)) >> 8;
    const char* end = text + std::countr_zero(blanks) / 8;

    Entry& entry = entries_[word * 0x9e3779b97f4a7c15 >> (64 - kIndexBits)];
    if (entry.word != word) [[unlikely]] {
      MoveToken parsed;
      if (parse_move(text, parsed) != end) return nullptr;
      entry = {word, parsed};
    }
    token = entry.token;
    return end;
  }

 private:
  static constexpr int kIndexBits = 13;

  struct Entry {
    std::uint64_t word = ~std::uint64_t{0};  ///< no word has eight bytes
    MoveToken token;
  };

  std::array<Entry, 1 << kIndexBits> entries_;
};

}  // namespace gridmate::formats
