#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "host/formats/bytes/buffers.hpp"
#include "host/system/byte_buffer.hpp"

namespace gridmate::formats {

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  /// Puts some bytes into a buffer that is not empty. Returns their number: 0 only at the end.
  virtual std::size_t read_some(std::span<char> buffer) = 0;

  /// Nothing unless it is a BlockStream.
  virtual std::optional<Block> read_block(const Buffers& /*buffers*/, std::size_t /*size*/) {
    return std::nullopt;
  }
};

/// A stream whose bytes come about in blocks, which it can hand on without a copy.
class BlockStream : public ByteStream {
 public:
  std::size_t read_some(std::span<char> buffer) final;
  std::optional<Block> read_block(const Buffers& buffers, std::size_t size) final;

 private:
  /// As Reader::read_block().
  virtual Block next_block(const Buffers& buffers, std::size_t size) = 0;

  Buffers own_buffers_;
  Block rest_;  ///< of the block that read_some() has begun
};

std::unique_ptr<ByteStream> stream_from_memory(std::string bytes);

/// A stream that can look ahead. A failure is held back until the bytes before it have been taken.
class Reader {
 public:
  explicit Reader(std::unique_ptr<ByteStream> stream) : stream_(std::move(stream)) {}

  /// Reads ahead until `count` bytes are at hand, or all that there are. Returns what is at hand,
  /// which may be more, and stays valid until the next call other than skip(). Never throws.
  std::string_view look_ahead(std::size_t count);

  /// The bytes at hand: none only at the end.
  std::string_view peek(std::size_t count = 1);

  /// Takes bytes that are at hand.
  void skip(std::size_t count);

  /// Fills `buffer`, falling short only at the end or before a failure.
  std::size_t read(std::span<char> buffer);

  /// The next bytes, alone in one of `buffers`: none only at the end. They are `size` if the stream
  /// has no blocks of its own, and may be many more or fewer if it has.
  Block read_block(const Buffers& buffers, std::size_t size);

  /// The number of bytes taken.
  std::uint64_t position() const { return position_; }

 private:
  std::string_view at_hand() const { return buffer_.view().substr(taken_); }
  std::size_t pull(std::span<char> buffer);

  std::unique_ptr<ByteStream> stream_;  ///< null once it has ended or failed
  std::exception_ptr failure_;
  ByteBuffer buffer_;
  std::size_t taken_ = 0;
  std::uint64_t position_ = 0;
};

}  // namespace gridmate::formats
