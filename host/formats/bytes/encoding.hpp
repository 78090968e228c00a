#pragma once

#include <bit>
#include <memory>
#include <optional>
#include <string_view>

#include "host/formats/bytes/stream.hpp"

namespace gridmate::formats {

/// The byte order of a text that starts with UTF-16's byte order mark, or with ASCII in UTF-16.
std::optional<std::endian> utf16_order(std::string_view first_bytes);

std::unique_ptr<ByteStream> utf16_to_utf8(Reader input, std::endian order);

/// `encoding` is iconv's name for that of the input.
std::unique_ptr<ByteStream> to_utf8(Reader input, const std::string& encoding);

}  // namespace gridmate::formats
