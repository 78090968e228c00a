#pragma once

// A game's key is SipHash-2-4 with 128 bits of output and a key of zeros, over its start as FEN and
// then each move as in the column `uci`, after a space. Users store it, so it must never change.

#include <array>

#include "core/rules/notation.hpp"
#include "core/text/spell_fen.hpp"
#include "core/text/spell_move.hpp"

namespace gridmate {

struct GameKey {
  std::uint64_t low = 0;  ///< the first eight bytes, from the lowest up
  std::uint64_t high = 0;

  bool operator==(const GameKey&) const = default;
};

/// A pen that hashes what is spelt with it (Aumasson and Bernstein, 2012).
class SipPen {
 public:
  GM_INLINE void put(char c) {
    word_ |= std::uint64_t{static_cast<unsigned char>(c)} << 8 * (size_ % 8);
    if (++size_ % 8 == 0) absorb();
  }

  GM_INLINE void put(std::string_view text) {
    for (const char c : text) put(c);
  }

  GM_INLINE GameKey finish() {
    word_ |= std::uint64_t{size_} << 56;
    absorb();
    c_ ^= 0xee;
    const std::uint64_t low = squeeze();
    b_ ^= 0xdd;
    return {low, squeeze()};
  }

 private:
  GM_INLINE static std::uint64_t rotated(std::uint64_t word, int bits) {
    return word << bits | word >> (64 - bits);
  }

  GM_INLINE void mix(int rounds) {
    for (; rounds > 0; --rounds) {
      a_ += b_;
      c_ += d_;
      b_ = rotated(b_, 13) ^ a_;
      d_ = rotated(d_, 16) ^ c_;
      a_ = rotated(a_, 32) + d_;
      c_ += b_;
      d_ = rotated(d_, 21) ^ a_;
      b_ = rotated(b_, 17) ^ c_;
      c_ = rotated(c_, 32);
    }
  }

  GM_INLINE void absorb() {
    d_ ^= word_;
    mix(2);
    a_ ^= word_;
    word_ = 0;
  }

  GM_INLINE std::uint64_t squeeze() {
    mix(4);
    return a_ ^ b_ ^ c_ ^ d_;
  }

  std::uint64_t a_ = 0x736f6d6570736575;
  std::uint64_t b_ = 0x646f72616e646f6d ^ 0xee;
  std::uint64_t c_ = 0x6c7967656e657261;
  std::uint64_t d_ = 0x7465646279746573;
  std::uint64_t word_ = 0;
  std::uint32_t size_ = 0;
};

/// Every token must be a legal move.
GM_OUTLINED GameKey key_of_game(const Position& start, std::span<const MoveToken> tokens) {
  std::array<char, kMaxFenLength> text;
  Pen pen{text.data()};
  spell_fen(pen, start);
  SipPen hash;
  hash.put(text_between(text.data(), pen.at));
  if (!tokens.empty()) hash.put(' ');
  spell_main_line<Notation::kUci>(hash, start, tokens);
  return hash.finish();
}

}  // namespace gridmate
