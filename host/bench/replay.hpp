#pragma once

#include <filesystem>

#include "host/bench/results.hpp"
#include "host/system/job_context.hpp"

namespace gridmate::jobs::bench {

/// Saves each device that gave a wrong answer as a run of its own in `folder`, and gives it a
/// warning with the command that replays it. A file that cannot be written is told of.
void save_mistakes(Results& results, const std::filesystem::path& folder,
                   const JobContext& context);

}  // namespace gridmate::jobs::bench
