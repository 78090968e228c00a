#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

namespace gridmate {

/// Growing bytes that can be written in place. Unlike std::string, it does not zero its spare room.
class ByteBuffer {
 public:
  /// This many bytes past the room that was asked for may be touched, so that short values can be
  /// copied a whole vector at a time.
  static constexpr std::size_t kPadding = 32;

  ByteBuffer() = default;
  ByteBuffer(const ByteBuffer& other) { append(other.view()); }
  ByteBuffer(ByteBuffer&& other) noexcept { swap(other); }
  ~ByteBuffer() = default;
  ByteBuffer& operator=(ByteBuffer other) noexcept {
    swap(other);
    return *this;
  }

  const char* data() const { return bytes_.get(); }
  std::size_t size() const { return size_; }
  std::string_view view() const { return {data(), size_}; }
  void clear() { size_ = 0; }

  /// Where up to `count` more bytes may be written. Those that were are then kept by commit().
  char* room(std::size_t count) {
    if (size_ + count + kPadding > capacity_) [[unlikely]] {
      grow(size_ + count + kPadding);
    }
    return bytes_.get() + size_;
  }

  void commit(const char* end) { size_ = static_cast<std::size_t>(end - data()); }

  void append(std::string_view bytes) {
    commit(std::copy(bytes.begin(), bytes.end(), room(bytes.size())));
  }

 private:
  __attribute__((noinline)) void grow(std::size_t needed) {
    capacity_ = std::max(needed, 2 * capacity_);
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::copy_n(data(), size_, larger.get());
    bytes_ = std::move(larger);
  }

  void swap(ByteBuffer& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  std::unique_ptr<char[]> bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace gridmate
