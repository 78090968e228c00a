#pragma once

// The compression libraries, behind one interface. In all four formats a file is a row of frames
// (or members, or streams) that are independent of each other.

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "host/system/byte_buffer.hpp"

namespace gridmate::formats {

class FrameDecoder {
 public:
  struct Step {
    std::size_t consumed = 0;
    std::size_t produced = 0;
    bool frame_ended = false;
    const char* damage = nullptr;
  };

  FrameDecoder() = default;
  FrameDecoder(const FrameDecoder&) = delete;
  FrameDecoder& operator=(const FrameDecoder&) = delete;
  virtual ~FrameDecoder() = default;

  /// Both sizes must fit 32 bits.
  virtual Step decode(std::string_view in, std::span<char> out) = 0;
};

struct Codec {
  std::string_view name;
  std::string_view extension;
  bool (*starts)(std::string_view bytes);
  std::unique_ptr<FrameDecoder> (*make_decoder)();
  ByteBuffer (*compress_frame)(std::string_view text);
};

extern const Codec kZstd;

/// These return null if there is no such codec.
const Codec* codec_for_content(std::string_view first_bytes);
const Codec* codec_for_extension(std::string_view extension);

}  // namespace gridmate::formats
