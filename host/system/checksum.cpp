#include "host/system/checksum.hpp"

#include <fmt/format.h>
#include <lzma.h>

namespace gridmate::system {

std::uint64_t checksum(std::string_view bytes, std::uint64_t before) {
  return lzma_crc64(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), before);
}

std::string sealed(std::string_view bytes) {
  return fmt::format("{} {:016x}", bytes, checksum(bytes));
}

std::optional<std::string> unsealed(std::string_view stored) {
  const std::string_view bytes = stored.substr(0, stored.rfind(' '));
  return sealed(bytes) == stored ? std::optional<std::string>(bytes) : std::nullopt;
}

}  // namespace gridmate::system
