#pragma once

// Readers for the values of flags. Each throws an Error that says what it would have taken.

#include <string_view>
#include <vector>

#include "host/formats/quantities.hpp"
#include "host/jobs/cluster/shard.hpp"

namespace gridmate::cli {

using formats::parse_memory;
using formats::parse_seconds;
using formats::parse_share;
using formats::parse_tolerance;
using formats::parse_whole_number;

/// "0,2".
std::vector<int> parse_devices(std::string_view text);

/// "3/16", from 1/16 to 16/16.
jobs::Shard parse_shard(std::string_view text);

}  // namespace gridmate::cli
