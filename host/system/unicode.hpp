#pragma once

#include <string>
#include <string_view>

#include "host/system/byte_buffer.hpp"

namespace gridmate::system {

/// Writes one to four bytes and returns their end.
char* write_utf8(char32_t code_point, char* out);

/// Appends valid UTF-8: sequences that are valid as they are, other bytes read as Windows-1252.
void append_as_utf8(std::string_view bytes, ByteBuffer& out);

/// Any bytes as one line of UTF-8 that is safe on a terminal: controls are spelt out, as in \x1b.
/// Those in `allowed` are kept.
std::string printable(std::string_view bytes, std::string_view allowed = {});

/// About how many columns of a terminal a printable text takes.
std::size_t display_width(std::string_view utf8);

}  // namespace gridmate::system
