#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "host/jobs/label/summary.hpp"

namespace gridmate::jobs {

/// What is stored beside a part: how to know its file, and what labelling it has found.
struct Receipt {
  std::uint64_t size = 0;
  std::int64_t modified = 0;  ///< in nanoseconds
  std::uint32_t checksum = 0;
  LabelSummary summary;
};

std::string encode(const Receipt& receipt);

/// Nothing if the bytes are torn, damaged or of another version.
std::optional<Receipt> decode_receipt(std::string_view bytes);

/// CRC-32. `so_far` is that of the bytes before these.
std::uint32_t checksum_of(std::string_view bytes, std::uint32_t so_far = 0);

}  // namespace gridmate::jobs
