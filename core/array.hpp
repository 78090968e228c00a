#pragma once

// Arrays as they pass between gridmate and its caller. This is part of the public interface.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

namespace gridmate {

/// In place of the number of a GPU.
inline constexpr int kHost = -1;

struct ElementType {
  /// The numbers are DLPack's.
  enum Kind : std::uint8_t { kInt = 0, kUint = 1, kFloat = 2, kBool = 6 };

  Kind kind = kInt;
  std::uint8_t bits = 0;

  template <class T>
  static constexpr ElementType of() {
    static_assert(std::is_arithmetic_v<T>);
    constexpr Kind kWhole = std::is_same_v<T, bool> ? kBool : std::is_signed_v<T> ? kInt : kUint;
    return {std::is_floating_point_v<T> ? kFloat : kWhole, 8 * sizeof(T)};
  }

  constexpr std::size_t bytes() const { return bits / 8U; }

  friend constexpr bool operator==(ElementType a, ElementType b) {
    return a.kind == b.kind && a.bits == b.bits;
  }
  friend constexpr bool operator!=(ElementType a, ElementType b) { return !(a == b); }
};

/// A caller's array of one dimension. One on the host is read before the call returns, and one on a
/// GPU in the order of CUDA's legacy default stream.
struct ArrayView {
  ArrayView() = default;

  template <class T>
  ArrayView(const T* first, std::size_t count, int on_gpu = kHost)
      : data(first), size(count), type(ElementType::of<T>()), gpu(on_gpu) {}

  template <class T>
  ArrayView(const std::vector<T>& values)  // NOLINT(google-explicit-constructor)
      : ArrayView(values.data(), values.size()) {}

  const void* data = nullptr;
  std::size_t size = 0;
  ElementType type;
  int gpu = kHost;
  std::ptrdiff_t stride = 1;          ///< in elements
  std::shared_ptr<const void> owner;  ///< if any, it is kept until the GPU has read the array
};

}  // namespace gridmate
