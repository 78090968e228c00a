#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gridmate::jobs {

/// The CPU is done with less text than this before a GPU has started.
inline constexpr std::uintmax_t kBytesWorthAGpu = std::uintmax_t{256} << 20;

/// Pipes and folders are taken to be large.
bool worth_a_gpu(const std::vector<std::string>& inputs);

}  // namespace gridmate::jobs
