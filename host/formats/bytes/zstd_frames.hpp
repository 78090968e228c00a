#pragma once

// libzstd can measure only a frame that is in memory. This reads the few bytes of each header
// instead, as RFC 8878 lays them out.

#include <zstd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "host/formats/bytes/input_file.hpp"

namespace gridmate::formats {

struct ZstdFrame {
  std::uint64_t end = 0;
  std::uint64_t likely_text = 0;  ///< as it states, or else as much as its blocks could hold
};

/// That of a frame of `pzstd -19`, which does not state it.
inline constexpr std::size_t kUsualFrameText = std::size_t{32} << 20;

/// Finds the ends of zstd frames from their headers alone.
class ZstdHeaders {
 public:
  /// Hops over all else.
  explicit ZstdHeaders(InputFile& file) : file_(&file) {}

  /// Looks ahead in a reader, and takes nothing from it. Offsets are its positions.
  explicit ZstdHeaders(Reader& reader) : reader_(&reader) {}

  /// A skippable frame may count as one with the frame that it gives the size of. Nothing if the
  /// frame is damaged, or goes on past `limit`.
  std::optional<ZstdFrame> frame_at(std::uint64_t offset, std::uint64_t limit) {
    std::optional<ZstdFrame> frame;
    if (starts_data_frame(offset)) {
      frame = data_frame_at(offset, limit);
    } else if (starts_skippable_frame(offset)) {
      frame = skippable_frame_at(offset);
    }
    const bool is_whole = frame && frame->end <= limit && !bytes_at(frame->end - 1, 1).empty();
    return is_whole ? frame : std::nullopt;
  }

 private:
  /// At least `size` bytes, unless they end before.
  std::string_view bytes_at(std::uint64_t offset, std::size_t size) {
    if (reader_ != nullptr) {
      const std::size_t before = offset - reader_->position();
      const std::string_view bytes = reader_->look_ahead(before + size);
      return bytes.substr(std::min(before, bytes.size()));
    }
    constexpr std::size_t kWindowBytes = 4096;
    if (offset < window_start_ || offset + size > window_start_ + window_.size()) {
      window_.resize(kWindowBytes);
      window_.resize(file_->read_at(window_start_ = offset, window_));
    }
    return std::string_view(window_).substr(offset - window_start_);
  }

  /// A little-endian number of up to four bytes. Those past the end count as 0.
  std::uint32_t number_at(std::uint64_t offset, std::size_t size) {
    const std::string_view bytes = bytes_at(offset, size).substr(0, size);
    std::uint32_t number = 0;
    for (std::size_t i = bytes.size(); i-- > 0;)
      number = number << 8 | static_cast<std::uint8_t>(bytes[i]);
    return number;
  }

  bool starts_data_frame(std::uint64_t offset) { return number_at(offset, 4) == ZSTD_MAGICNUMBER; }

  bool starts_skippable_frame(std::uint64_t offset) {
    return (number_at(offset, 4) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
  }

  std::optional<ZstdFrame> data_frame_at(std::uint64_t offset, std::uint64_t limit) {
    constexpr std::array<unsigned, 4> kDictionaryBytes = {0, 1, 2, 4};
    constexpr std::array<unsigned, 4> kContentSizeBytes = {0, 2, 4, 8};
    constexpr std::uint32_t kRunLengthBlock = 1;
    constexpr std::size_t kLongestHeader = 18;
    const std::string_view header = bytes_at(offset, kLongestHeader);
    const std::uint64_t stated = ZSTD_getFrameContentSize(header.data(), header.size());
    const std::uint32_t flags = number_at(offset + 4, 1);
    const bool single_segment = (flags & 0x20) != 0;
    const bool checksum = (flags & 0x04) != 0;
    // A single segment has no byte for its window, and at least one for its content size.
    std::uint64_t at = offset + 5 + kDictionaryBytes[flags & 3] + kContentSizeBytes[flags >> 6] +
                       (!single_segment || flags >> 6 == 0);
    for (std::uint64_t text = ZSTD_BLOCKSIZE_MAX; at < limit; text += ZSTD_BLOCKSIZE_MAX) {
      const std::uint32_t block = number_at(at, 3);
      if (block == 0) break;  // legal, but likelier the end, or the zeros of an unfinished download
      at += 3 + ((block >> 1 & 3) == kRunLengthBlock ? 1 : block >> 3);
      if ((block & 1) != 0) return ZstdFrame{at + (checksum ? 4 : 0), std::min(stated, text)};
    }
    return std::nullopt;
  }

  /// pzstd puts the size of each frame into a skippable one before it.
  ZstdFrame skippable_frame_at(std::uint64_t offset) {
    const std::uint64_t end = offset + 8 + number_at(offset + 4, 4);
    if (file_ == nullptr || end != offset + 12 || !starts_data_frame(end)) return {end};
    const std::uint64_t next_end = end + number_at(offset + 8, 4);
    if (next_end != file_->size() && !starts_skippable_frame(next_end)) return {end};
    return {next_end, kUsualFrameText};
  }

  InputFile* file_ = nullptr;
  Reader* reader_ = nullptr;
  std::string window_;  ///< of the file, so that short frames need no read each
  std::uint64_t window_start_ = 0;
};

}  // namespace gridmate::formats
