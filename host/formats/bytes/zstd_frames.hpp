#pragma once

#include <cstdint>
#include <optional>

#include "host/formats/bytes/input_file.hpp"

namespace gridmate::formats {

/// Where the zstd frame at `offset` ends, as its headers say; a skippable frame counts as one with
/// the frame that it gives the size of. Nothing if the frame is damaged, or longer than 1 GiB.
std::optional<std::uint64_t> end_of_zstd_frame(InputFile& file, std::uint64_t offset);

}  // namespace gridmate::formats
