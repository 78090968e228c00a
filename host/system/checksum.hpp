#pragma once

#include <fmt/format.h>
#include <lzma.h>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gridmate::system {

/// The CRC-64 of xz. `before` is that of the bytes that came before.
inline std::uint64_t checksum(std::string_view bytes, std::uint64_t before = 0) {
  return lzma_crc64(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), before);
}

/// The bytes, a space, and their checksum in hexadecimal.
inline std::string sealed(std::string_view bytes) {
  return fmt::format("{} {:016x}", bytes, checksum(bytes));
}

/// What was sealed, or nothing if it is torn or damaged.
inline std::optional<std::string> unsealed(std::string_view stored) {
  const std::string_view bytes = stored.substr(0, stored.rfind(' '));
  return sealed(bytes) == stored ? std::optional<std::string>(bytes) : std::nullopt;
}

}  // namespace gridmate::system
