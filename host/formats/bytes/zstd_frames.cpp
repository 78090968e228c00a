// libzstd can measure only a frame that is in memory. This reads the few bytes of each header
// instead, as RFC 8878 lays them out.

#include "host/formats/bytes/zstd_frames.hpp"

#include <zstd.h>

#include <array>

namespace gridmate::formats {
namespace {

/// Most files are one frame, and finding that out should not take a pass over a large one.
constexpr std::uint64_t kLongestFrame = std::uint64_t{1} << 30;

/// A little-endian number of up to four bytes. Those past the end of the file count as 0.
std::uint32_t number_at(InputFile& file, std::uint64_t offset, std::size_t size) {
  std::array<char, 4> bytes{};
  file.read_at(offset, {bytes.data(), size});
  std::uint32_t number = 0;
  for (std::size_t i = size; i-- > 0;) number = number << 8 | static_cast<std::uint8_t>(bytes[i]);
  return number;
}

bool starts_data_frame(InputFile& file, std::uint64_t offset) {
  return number_at(file, offset, 4) == ZSTD_MAGICNUMBER;
}

bool starts_skippable_frame(InputFile& file, std::uint64_t offset) {
  return (number_at(file, offset, 4) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

/// pzstd puts the size of each frame into a skippable one before it.
std::uint64_t end_of_skippable_frame(InputFile& file, std::uint64_t offset) {
  const std::uint32_t size = number_at(file, offset + 4, 4);
  const std::uint64_t end = offset + 8 + size;
  if (size != 4 || !starts_data_frame(file, end)) return end;
  const std::uint64_t next_end = end + number_at(file, offset + 8, 4);
  return next_end == file.size() || starts_skippable_frame(file, next_end) ? next_end : end;
}

std::optional<std::uint64_t> end_of_data_frame(InputFile& file, std::uint64_t offset) {
  constexpr std::array<unsigned, 4> kDictionaryBytes = {0, 1, 2, 4};
  constexpr std::array<unsigned, 4> kContentSizeBytes = {0, 2, 4, 8};
  constexpr std::uint32_t kRunLengthBlock = 1;
  const std::uint32_t flags = number_at(file, offset + 4, 1);
  const bool single_segment = (flags & 0x20) != 0;
  const bool checksum = (flags & 0x04) != 0;
  // A single segment has no byte for its window, and at least one for its content size.
  std::uint64_t at = offset + 5 + kDictionaryBytes[flags & 3] + kContentSizeBytes[flags >> 6] +
                     (!single_segment || flags >> 6 == 0);
  while (at < file.size() && at - offset < kLongestFrame) {
    const std::uint32_t block = number_at(file, at, 3);
    if (block == 0) break;  // legal, but likelier the zeros of an unfinished download
    at += 3 + ((block >> 1 & 3) == kRunLengthBlock ? 1 : block >> 3);
    if ((block & 1) != 0) return at + (checksum ? 4 : 0);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::uint64_t> end_of_zstd_frame(InputFile& file, std::uint64_t offset) {
  if (starts_data_frame(file, offset)) return end_of_data_frame(file, offset);
  if (starts_skippable_frame(file, offset)) return end_of_skippable_frame(file, offset);
  return std::nullopt;
}

}  // namespace gridmate::formats
