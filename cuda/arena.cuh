#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "cuda/runtime.cuh"

namespace gridmate::cuda {

/// A block of device memory that is cut into arrays anew for each use, and only ever grows. It
/// may have a twin in pinned host memory.
class Arena {
 public:
  enum Kind : std::uint8_t { kOnDevice, kTwinned };

  Arena(Kind kind, const Stream& stream) : kind_(kind), stream_(stream) {}

  /// What it grows to, so that it need not grow for each use that is a little larger.
  static std::size_t roomy(std::size_t needed) { return needed + needed / 4; }

  /// Calls `cut()`, which take()s the arrays: once to learn their size, and again if they did not
  /// fit. What was in the arena is lost, and no copy may be under way.
  template <class Cut>
  void lay_out(Cut cut) {
    used_ = 0;
    cut();
    if (used_ <= capacity_) return;
    const std::size_t size = roomy(used_);
    capacity_ = 0;
    device_ = {};
    device_ = DeviceBuffer<std::byte>(size, stream_);
    if (kind_ == kTwinned) host_.reserve(size);
    capacity_ = size;
    used_ = 0;
    cut();
  }

  /// Points `array` at `count` elements on the device. With none, it is null.
  template <class T>
  void take(T*& array, std::size_t count) {
    constexpr std::size_t kAlignment = 128;
    const std::size_t start = used_;
    used_ += (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
    array =
        count > 0 && used_ <= capacity_ ? reinterpret_cast<T*>(device_.data() + start) : nullptr;
  }

  template <class T>
  std::remove_const_t<T>* twin(T* array) const {
    if (array == nullptr) return nullptr;
    const auto offset = reinterpret_cast<const std::byte*>(array) - device_.data();
    return reinterpret_cast<std::remove_const_t<T>*>(host_.data() + offset);
  }

  /// Writes a text for the device at `room`, and moves that on.
  std::string_view put(std::string_view text, char*& room) const {
    std::copy(text.begin(), text.end(), twin(room));
    return {std::exchange(room, room + text.size()), text.size()};
  }

  /// Lays out a single array, and starts to send it up.
  template <class T>
  const T* send(std::span<const T> values) {
    T* array = nullptr;
    lay_out([&] { take(array, values.size()); });
    std::copy(values.begin(), values.end(), twin(array));
    upload();
    return array;
  }

  void upload() const { copy_async(device_.data(), host_.data(), used_, stream_); }
  void download() const { copy_async(host_.data(), device_.data(), used_, stream_); }

 private:
  Kind kind_;
  const Stream& stream_;
  DeviceBuffer<std::byte> device_;
  PinnedBuffer<std::byte> host_;
  std::size_t capacity_ = 0;
  std::size_t used_ = 0;
};

}  // namespace gridmate::cuda
