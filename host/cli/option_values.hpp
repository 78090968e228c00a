#pragma once

// Readers for the values of flags. Each throws an Error that says what it would have taken.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "host/jobs/cluster/shard.hpp"

namespace gridmate::cli {

/// Decimal digits only: "010" is ten.
std::uint64_t parse_whole_number(std::string_view text, std::uint64_t lowest,
                                 std::uint64_t highest);

/// "512M", "1.5G" or "2GiB", in powers of 1024.
std::size_t parse_memory(std::string_view text);

/// "all", "0.01" or "1%".
double parse_share(std::string_view text);

/// "0.1" or "10%".
double parse_tolerance(std::string_view text);

/// "30", "0.5", "10s", "10m" or "2h".
std::chrono::milliseconds parse_seconds(std::string_view text);

/// "0,2".
std::vector<int> parse_devices(std::string_view text);

/// "3/16", from 1/16 to 16/16.
jobs::Shard parse_shard(std::string_view text);

}  // namespace gridmate::cli
