#pragma once

// One bit for each board of a slab. `Isa` supplies:
//
//   Set         a vector of 64-bit words, with the operators of one
//   any(set)    whether a bit of it is set

#include <cstddef>
#include <cstdint>

#include "core/board/bitboard.hpp"

namespace gridmate::slab {

/// The boards of a slab. More would share the cost of a move further, but have less in common.
inline constexpr std::size_t kBoards = 1024;

template <class Isa>
struct Lanes {
  using Set = typename Isa::Set;
  static constexpr std::size_t kSets = kBoards / 8 / sizeof(Set);

  Set sets[kSets];

  template <class Operation>
  GM_INLINE static Lanes each(Operation operation) {
    Lanes lanes;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kSets; ++i) lanes.sets[i] = operation(i);
    return lanes;
  }

  GM_INLINE Lanes operator~() const {
    return each([&](std::size_t i) { return ~sets[i]; });
  }
  GM_INLINE Lanes operator&(const Lanes& other) const {
    return each([&](std::size_t i) { return sets[i] & other.sets[i]; });
  }
  GM_INLINE Lanes operator|(const Lanes& other) const {
    return each([&](std::size_t i) { return sets[i] | other.sets[i]; });
  }
  GM_INLINE Lanes operator^(const Lanes& other) const {
    return each([&](std::size_t i) { return sets[i] ^ other.sets[i]; });
  }
  GM_INLINE void operator&=(const Lanes& other) { *this = *this & other; }
  GM_INLINE void operator|=(const Lanes& other) { *this = *this | other; }

  GM_INLINE bool any() const {
    Set all = sets[0];
    for (std::size_t i = 1; i < kSets; ++i) all |= sets[i];
    return Isa::any(all);
  }

  /// Visits the number of each board whose bit is set.
  template <class Visit>
  GM_INLINE void for_each_board(Visit visit) const {
    constexpr std::size_t kWords = kBoards / 64;
    std::uint64_t words[kWords];
    __builtin_memcpy(words, sets, sizeof words);
    for (std::size_t word = 0; word < kWords; ++word) {
      for (const int row : Squares(words[word])) visit(row * kWords + word);
    }
  }
};

/// A word for each board, or after transpose(), the Lanes of each bit of those words.
template <class Isa>
struct Words {
  Lanes<Isa> rows[64];

  GM_INLINE std::uint64_t* of_boards() { return reinterpret_cast<std::uint64_t*>(rows); }

  /// It is its own inverse.
  void transpose() {
    swap_blocks<32>(0x00000000ffffffff);
    swap_blocks<16>(0x0000ffff0000ffff);
    swap_blocks<8>(0x00ff00ff00ff00ff);
    swap_blocks<4>(0x0f0f0f0f0f0f0f0f);
    swap_blocks<2>(0x3333333333333333);
    swap_blocks<1>(0x5555555555555555);
  }

 private:
  template <int Width>
  GM_INLINE void swap_blocks(std::uint64_t low_halves) {
    for (int row = 0; row < 64; row = (row + Width + 1) & ~Width) {
      for (std::size_t i = 0; i < Lanes<Isa>::kSets; ++i) {
        auto& upper = rows[row].sets[i];
        auto& lower = rows[row + Width].sets[i];
        const auto difference = ((upper >> Width) ^ lower) & low_halves;
        lower ^= difference;
        upper ^= difference << Width;
      }
    }
  }
};

}  // namespace gridmate::slab
