#pragma once

// Whether a label job would keep the CPU busy for longer than a GPU takes to start.

#include <cstdint>
#include <string>
#include <vector>

#include "host/label/request.hpp"

namespace gridmate::jobs {

/// For this much text.
bool worth_a_gpu(std::uintmax_t bytes, const LabelRequest& options);

}  // namespace gridmate::jobs
