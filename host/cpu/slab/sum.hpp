#pragma once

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
#pragma GCC unroll 16
    for (int bit = 0; bit < Fewer; ++bit)
      carry = full_add(digits_[bit], other.digit(bit) & where, carry);
    ripple(Fewer, carry);
  }

  /// Starts again from a settled sum.
  void assign(const Sum& other) {
    for (int bit = 0; bit < Bits; ++bit) digits_[bit] = other.digits_[bit];
  }

  /// Brings the digits up to date.
  void settle() {
    while (size_ != 0) add(Lanes{});
    Lanes carry{};
    for (int bit = 0; bit < Bits; ++bit)
      carry = full_add(digits_[bit], (-debt_ >> bit) & 1 ? ~Lanes{} : Lanes{}, carry);
    debt_ = 0;
  }

  GM_INLINE const Lanes& digit(int bit) const { return digits_[bit]; }

  void write(std::uint64_t* numbers, std::size_t boards) {
    settle();
    Words<Isa> words;
    for (int bit = 0; bit < 64; ++bit) words.rows[bit] = bit < Bits ? digits_[bit] : Lanes{};
    words.transpose();
    __builtin_memcpy(numbers, words.of_boards(), boards * sizeof *numbers);
  }

 private:
  static constexpr int kLevels = Bits / 4 + 1;
  static constexpr int kBatch = 1 << kLevels;

  GM_INLINE static Lanes full_add(Lanes& digit, const Lanes& a, const Lanes& b) {
    const Lanes odd = a ^ b;
    const Lanes carry = (a & b) | (odd & digit);
    digit = digit ^ odd;
    return carry;
  }

  GM_INLINE void ripple(int first, Lanes carry) {
#pragma GCC unroll 16
    for (int bit = first; bit < Bits; ++bit) carry = full_add(digits_[bit], carry, Lanes{});
  }

  /// Adds 2^Level ones to the digits below `Level`, and returns the carry.
  template <int Level>
  GM_INLINE Lanes carry_of(const Lanes* ones) {
    if constexpr (Level == 0) {
      return *ones;
    } else {
      const Lanes first = carry_of<Level - 1>(ones);
      const Lanes second = carry_of<Level - 1>(ones + (1 << (Level - 1)));
      return full_add(digits_[Level - 1], first, second);
    }
  }

  __attribute__((noinline)) void add_batch() {
    ripple(kLevels, carry_of<kLevels>(gathered_));
    size_ = 0;
  }

  Lanes digits_[Bits]{};
  Lanes gathered_[kBatch];
  int size_ = 0;
  unsigned debt_ = 0;
};

}  // namespace gridmate::slab
