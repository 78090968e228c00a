#pragma once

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
  std::optional<ZstdFrame> frame_at(std::uint64_t offset, std::uint64_t limit);

 private:
  /// At least `size` bytes, unless they end before.
  std::string_view bytes_at(std::uint64_t offset, std::size_t size);

  /// A little-endian number of up to four bytes. Those past the end count as 0.
  std::uint32_t number_at(std::uint64_t offset, std::size_t size);

  bool starts_data_frame(std::uint64_t offset);
  bool starts_skippable_frame(std::uint64_t offset);
  std::optional<ZstdFrame> data_frame_at(std::uint64_t offset, std::uint64_t limit);
  ZstdFrame skippable_frame_at(std::uint64_t offset);

  InputFile* file_ = nullptr;
  Reader* reader_ = nullptr;
  std::string window_;  ///< of the file, so that short frames need no read each
  std::uint64_t window_start_ = 0;
};

}  // namespace gridmate::formats
