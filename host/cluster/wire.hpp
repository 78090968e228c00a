#pragma once

// Values as bytes, for another rank of the same build. This is no format to store anything in.
// A struct joins in with cereal's `template <class A> void serialize(A& archive)`.

#include <cereal/archives/binary.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>
#include <type_traits>

#include "host/cluster/transport.hpp"

namespace gridmate {

/// Lets any value without pointers, or a vector of them, be sent as it lies in memory, as in
/// `archive(as_bytes(boards))`.
template <class T>
struct AsBytes {
  static_assert(std::is_trivially_copyable_v<T>);
  T& value;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(cereal::binary_data(&value, sizeof value));
  }
};

template <class T>
struct AsBytes<std::vector<T>> {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<T>& values;

  template <class Archive>
  void serialize(Archive& archive) {
    std::size_t size = values.size();
    archive(size);
    values.resize(size);
    archive(cereal::binary_data(values.data(), size * sizeof(T)));
  }
};

template <class T>
AsBytes<T> as_bytes(T& value) {
  return {value};
}

template <class T>
Bytes pack(const T& value) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(value);
  return std::move(stream).str();
}

template <class T>
T unpack(const Bytes& bytes) {
  std::istringstream stream(bytes);
  T value{};
  cereal::BinaryInputArchive{stream}(value);
  return value;
}

}  // namespace gridmate
