#pragma once

#include <iconv.h>

#include <string>
#include <string_view>

#include "host/system/byte_buffer.hpp"

namespace gridmate::system {

inline constexpr std::string_view kReplacementCharacter = "\ufffd";

/// Turns an encoding into UTF-8. One thread at a time may use it.
class Decoder {
 public:
  /// `encoding` is iconv's name for it. Each bad unit becomes U+FFFD.
  explicit Decoder(const std::string& encoding);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { iconv_close(state_); }

  /// Returns how many bytes it has taken: all but an unfinished character at the end.
  std::size_t append(std::string_view bytes, ByteBuffer& out);

  /// In bytes: 2 for UTF-16, 4 for UTF-32, and else 1.
  std::size_t unit_size() const { return unit_size_; }

 private:
  iconv_t state_;
  std::size_t unit_size_ = 1;
};

/// Appends valid UTF-8: sequences that are valid as they are, other bytes read as Windows-1252.
void append_as_utf8(std::string_view bytes, ByteBuffer& out);

/// Any bytes as one line of UTF-8 that is safe on a terminal: controls are spelt out, as in \x1b.
/// Those in `allowed` are kept.
std::string printable(std::string_view bytes, std::string_view allowed = {});

/// About how many columns of a terminal a printable text takes.
std::size_t display_width(std::string_view utf8);

}  // namespace gridmate::system
