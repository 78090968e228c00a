#pragma once

#include <cstdint>
#include <memory>

#include "host/formats/bytes/codec.hpp"
#include "host/formats/bytes/stream.hpp"

namespace gridmate::formats {

/// The text of the one frame that `input` is at. `input` must outlive the stream. Messages count
/// bytes as if `offset` of them came before the input.
std::unique_ptr<ByteStream> decompress_frame(const Codec& codec, Reader& input,
                                             std::uint64_t offset = 0);

/// The text of all frames, one after another.
std::unique_ptr<ByteStream> decompress(const Codec& codec, Reader input, std::uint64_t offset = 0);

}  // namespace gridmate::formats
