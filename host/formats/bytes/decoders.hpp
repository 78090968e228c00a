#pragma once

// Streams that decompress or decode another.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include "host/formats/bytes/codec.hpp"
#include "host/formats/bytes/input_file.hpp"
#include "host/formats/bytes/stream.hpp"

namespace gridmate::formats {

/// The text of the one frame that `input` is at. `input` must outlive the stream. Messages count
/// bytes as if `offset` of them came before the input.
std::unique_ptr<ByteStream> decompress_frame(const Codec& codec, Reader& input,
                                             std::uint64_t offset = 0);

/// The text of all frames, one after another.
std::unique_ptr<ByteStream> decompress(const Codec& codec, Reader input, std::uint64_t offset = 0);

// The text of zstd data, with idle threads decompressing the frames that come next. They do so for
// whoever reads it in blocks, as far as the memory of the buffers allows.

/// Of the frames from `begin` to `end` of a file with a size. Each thread reads its own.
std::unique_ptr<ByteStream> decompress_zstd(const std::shared_ptr<InputFile>& file,
                                            std::uint64_t begin, std::uint64_t end);

/// Of frames that can be read only in order.
std::unique_ptr<ByteStream> decompress_zstd(Reader input);

/// Whether a file starts with frames that several threads could decompress.
bool has_short_frames(const std::string& path);

/// See system::Decoder.
std::unique_ptr<ByteStream> to_utf8(Reader input, const std::string& encoding);

}  // namespace gridmate::formats
