#pragma once

// Readers for the values of flags. Each throws an Error that says what it would have taken.

#include <string_view>
#include <vector>

#include "host/jobs/cluster/shard.hpp"

namespace gridmate::cli {

/// "0,2".
std::vector<int> parse_devices(std::string_view text);

/// "3/16", from 1/16 to 16/16.
jobs::Shard parse_shard(std::string_view text);

}  // namespace gridmate::cli
