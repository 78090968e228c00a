#include "host/formats/likely_text.hpp"

#include <filesystem>

#include "host/formats/bytes/codec.hpp"
#include "host/formats/bytes/file_list.hpp"
#include "host/formats/bytes/zstd_stream.hpp"

namespace gridmate::formats {

LikelyText likely_text(const std::vector<std::string>& inputs) {
  constexpr double kEndless = 1e15;
  constexpr double kCompressionRatio = 5;
  constexpr double kUnpackedBytesASecond = 1e9;  // by zstd; no other is faster

  LikelyText text;
  std::vector<std::string> skipped;
  for (const std::string& path : list_files(inputs, skipped)) {
    std::error_code is_no_file;
    const auto size = static_cast<double>(
        std::filesystem::file_size(path == "-" ? "/dev/stdin" : path, is_no_file));
    const std::string extension = extension_of(path);
    const Codec* codec = codec_for_extension(extension);
    if (is_no_file || (codec == nullptr && extension != ".zip" && extension != ".parquet")) {
      text.bytes += is_no_file ? kEndless : size;
      continue;
    }
    const double seconds = kCompressionRatio * size / kUnpackedBytesASecond;
    const bool is_shared = extension == ".parquet" || (codec == &kZstd && has_short_frames(path));
    text.bytes += kCompressionRatio * size;
    text.unpacking_seconds += seconds;
    text.in_order_seconds += is_shared ? 0 : seconds;
  }
  return text;
}

}  // namespace gridmate::formats
