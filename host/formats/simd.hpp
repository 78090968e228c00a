#pragma once

// Sixteen bytes at a time, in the compiler's portable vectors: SSE2 on x86-64, NEON on ARM.

#include <bit>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace gridmate::formats {

static_assert(std::endian::native == std::endian::little, "bytes are read as words, lowest first");

using Words = std::uint64_t __attribute__((vector_size(16)));

template <class Value>
Value load(const void* bytes) {
  Value value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// The highest bit of each byte, the first byte's lowest.
template <class Vector>
unsigned top_bits(Vector vector) {
#ifdef __SSE2__
  return _mm_movemask_epi8(std::bit_cast<__m128i>(vector));
#else
  const Words tops = std::bit_cast<Words>(vector) & 0x8080808080808080;
  return (tops[0] * 0x0002040810204081 >> 56) | (tops[1] * 0x0002040810204081 >> 56 << 8);
#endif
}

}  // namespace gridmate::formats
