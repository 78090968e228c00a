#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace gridmate::formats {

/// Some bytes in a buffer, which other blocks may share. ByteBuffer::kPadding more may be read.
struct Block {
  std::shared_ptr<char[]> buffer{};
  std::span<char> bytes{};

  std::size_t size() const { return bytes.size(); }
  bool empty() const { return bytes.empty(); }
  std::string_view view() const { return {bytes.data(), bytes.size()}; }

  void keep_first(std::size_t count) { bytes = bytes.first(count); }
  void drop_first(std::size_t count) { bytes = bytes.subspan(count); }
};

/// Where text is read and decompressed to. A buffer is used again once no block is left in it.
/// Copies share their buffers, and any thread may use them.
class Buffers {
 public:
  /// Is called on any thread, for as long as a source, chunk or copy has these buffers.
  using Allocate = std::function<std::shared_ptr<char[]>(std::size_t)>;

  /// Frames that are decompressed whole may hold `memory`; with too little, each is decompressed as
  /// it is read. Without `allocate`, the buffers are ordinary memory.
  explicit Buffers(std::size_t memory, Allocate allocate = {});
  Buffers() : Buffers(0) {}

  std::size_t memory() const;

  /// A block to be filled, alone in its buffer.
  Block take(std::size_t size) const;

  Block copy(std::string_view bytes) const;

  /// `front` and then `back`, which must be alone in its buffer. Each buffer has some room before
  /// its bytes, so `back` stays where it is unless `front` is long.
  Block join(std::string_view front, Block back) const;

 private:
  class Pool;
  std::shared_ptr<Pool> pool_;
};

}  // namespace gridmate::formats
