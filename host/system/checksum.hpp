#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gridmate::system {

/// The CRC-64 of xz. `before` is that of the bytes that came before.
std::uint64_t checksum(std::string_view bytes, std::uint64_t before = 0);

/// The bytes, a space, and their checksum in hexadecimal.
std::string sealed(std::string_view bytes);

/// What was sealed, or nothing if it is torn or damaged.
std::optional<std::string> unsealed(std::string_view stored);

}  // namespace gridmate::system
