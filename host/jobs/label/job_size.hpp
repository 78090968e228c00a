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
bool worth_a_gpu(const std::vector<std::string>& inputs, const LabelOptions& options);

}  // namespace gridmate::jobs
