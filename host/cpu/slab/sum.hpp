#pragma once

#include <initializer_list>

#include "host/cpu/slab/lanes.hpp"

namespace gridmate::slab {

/// A number for each board, modulo 2^Bits, with its binary digits in Lanes. Ones are gathered and
/// then put through a tree of full adders, which takes under three instructions for each.
template <class Isa, int Bits>
class Sum {
 public:
  using Lanes = slab::Lanes<Isa>;

  GM_INLINE void add(const Lanes& ones) {
    gathered_[size_] = ones;
    if (++size_ == kBatch) add_batch();
  }

  /// Adds one to all other boards, and owes one on every board.
  GM_INLINE void subtract(const Lanes& ones) {
    add(~ones);
    ++debt_;
  }

  /// Adds a settled sum to some boards.
  template <int Fewer>
  void add(const Sum<Isa, Fewer>& other, const Lanes& where) {
    Lanes carry{};
    int bit = 0;
    for (; bit < other.width(); ++bit)
      carry = full_add(digits_[bit], other.digit(bit) & where, carry);
    for (; bit < Bits && carry.any(); ++bit) carry = full_add(digits_[bit], carry, Lanes{});
  }

  /// Starts again from a settled sum.
  void assign(const Sum& other) {
    for (int bit = 0; bit < Bits; ++bit) digits_[bit] = other.digits_[bit];
    width_ = other.width_;
  }

  /// Brings the digits up to date.
  void settle() {
    while (size_ != 0) add(Lanes{});
    Lanes carry{};
    width_ = 0;
    for (int bit = 0; bit < Bits; ++bit) {
      carry = full_add(digits_[bit], (-debt_ >> bit) & 1 ? ~Lanes{} : Lanes{}, carry);
      if (digits_[bit].any()) width_ = bit + 1;
    }
    debt_ = 0;
  }

  // Of a settled sum.
  GM_INLINE const Lanes& digit(int bit) const { return digits_[bit]; }
  GM_INLINE int width() const { return width_; }

 private:
  using Set = typename Isa::Set;

  static constexpr int kLevels = Bits / 10 + 3;
  static constexpr int kBatch = 1 << kLevels;

  /// Of Lanes, or of one vector of them.
  template <class Bit>
  GM_INLINE static Bit full_add(Bit& digit, const Bit& a, const Bit& b) {
    const Bit odd = a ^ b;
    const Bit carry = (a & b) | (odd & digit);
    digit = digit ^ odd;
    return carry;
  }

  template <int First>
  GM_INLINE void ripple(std::size_t set, Set carry) {
#pragma GCC unroll 16
    for (int bit = First; bit < Bits; ++bit) carry = full_add(digits_[bit].sets[set], carry, Set{});
  }

  /// Adds 2^Level ones to the digits below `Level`, and returns the carry.
  template <int Level>
  GM_INLINE static Set carry_of(const Lanes* ones, std::size_t set, Set* digits) {
    if constexpr (Level == 0) {
      return ones->sets[set];
    } else {
      const Set first = carry_of<Level - 1>(ones, set, digits);
      const Set second = carry_of<Level - 1>(ones + (1 << (Level - 1)), set, digits);
      return full_add(digits[Level - 1], first, second);
    }
  }

  /// A vector at a time, so that the low digits stay in registers.
  __attribute__((noinline)) void add_batch() {
#pragma GCC unroll 1
    for (std::size_t set = 0; set < Lanes::kSets; ++set) {
      Set low[kLevels];
      for (int bit = 0; bit < kLevels; ++bit) low[bit] = digits_[bit].sets[set];
      ripple<kLevels>(set, carry_of<kLevels>(gathered_, set, low));
      for (int bit = 0; bit < kLevels; ++bit) digits_[bit].sets[set] = low[bit];
    }
    size_ = 0;
  }

  Lanes digits_[Bits]{};
  Lanes gathered_[kBatch];
  int size_ = 0;
  unsigned debt_ = 0;
  int width_ = 0;  ///< the digits above it are 0 on every board
};

/// Reads out up to three sums at once, for each board.
template <class Isa, int Bits>
class Readout {
 public:
  Readout(std::initializer_list<Sum<Isa, Bits>*> sums) {
    int row = 0;
    for (Sum<Isa, Bits>* sum : sums) {
      sum->settle();
      for (int bit = 0; bit < Bits; ++bit) words_.rows[row++] = sum->digit(bit);
    }
    while (row < 64) words_.rows[row++] = {};
    words_.transpose();
  }

  GM_INLINE std::uint64_t of(std::size_t board, int which = 0) {
    return (words_.of_boards()[board] >> (which * Bits)) & ((1 << Bits) - 1);
  }

 private:
  static_assert(3 * Bits <= 64);

  Words<Isa> words_;
};

}  // namespace gridmate::slab
