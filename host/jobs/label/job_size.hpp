#pragma once

// Whether a label job would keep the CPU busy for longer than a GPU takes to start.

#include <cstdint>
#include <string>
#include <vector>

#include "host/jobs/label/options.hpp"

namespace gridmate::jobs {

/// For this much text.
bool worth_a_gpu(std::uintmax_t bytes, const LabelOptions& options);

/// Pipes and folders are taken to be large.
std::uintmax_t likely_text_bytes(const std::vector<std::string>& inputs);

}  // namespace gridmate::jobs
