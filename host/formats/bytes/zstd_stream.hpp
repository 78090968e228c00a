// The text of zstd data, with idle threads decompressing the frames that come next. They do so for
// whoever reads it in blocks, as far as the memory of the buffers allows.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "host/formats/bytes/input_file.hpp"

namespace gridmate::formats {

/// Of the frames from `begin` to `end` of a file with a size. Each thread reads its own.
std::unique_ptr<ByteStream> decompress_zstd(const std::shared_ptr<InputFile>& file,
                                            std::uint64_t begin, std::uint64_t end);

/// Of frames that can be read only in order.
std::unique_ptr<ByteStream> decompress_zstd(Reader input);

/// Whether a file starts with frames that several threads could decompress.
bool has_short_frames(const std::string& path);

}  // namespace gridmate::formats
