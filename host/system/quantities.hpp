#pragma once

// Readers for numbers, sizes and times as people type them. Each throws an Error that says what it
// would have taken.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace gridmate::system {

[[noreturn]] void reject_value(std::string_view text, std::string_view expected);

/// Decimal digits only: "010" is ten.
std::uint64_t parse_whole_number(std::string_view text, std::uint64_t lowest,
                                 std::uint64_t highest);

/// "512M", "1.5G" or "2GiB", in powers of 1024.
std::size_t parse_memory(std::string_view text);
std::uint64_t parse_part_size(std::string_view text);

/// "all", "0.01" or "1%".
double parse_share(std::string_view text);

/// "0.1" or "10%".
double parse_tolerance(std::string_view text);

/// "30", "0.5", "10s", "10m" or "2h".
std::chrono::milliseconds parse_seconds(std::string_view text);

}  // namespace gridmate::system
