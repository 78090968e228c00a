#pragma once

// What a new run and the commands on saved runs both do.

#include <filesystem>
#include "host/bench/job.hpp"
#include "host/bench/output/outputs.hpp"
#include "host/bench/results.hpp"
#include "host/system/job_context.hpp"

namespace gridmate::jobs::bench {

/// The devices of the run that `results` is to be held to, which it then names. Throws if none of
/// them compares with any of its own.
std::vector<DeviceResult> open_old_run(const std::string& path, Results& results,
                                       const JobContext& context);

/// Tells the warnings, and then each problem with that severity.
void tell_findings(const Results& results, Severity severity, const JobContext& context);

/// Writes the outputs and tells the findings.
BenchReport conclude(Results results, const Scores& scores, Outputs& outputs,
                     const JobContext& context, Severity of_problems = Severity::kFailedCheck);

/// Throws unless `count` files are named. `usage` completes "give ...".
void require_runs(const std::vector<std::string>& runs, std::size_t count, std::string_view usage);

/// Saves each device that gave a wrong answer as a run of its own in `folder`, and gives it a
/// warning with the command that replays it. A file that cannot be written is told of.
void save_mistakes(Results& results, const std::filesystem::path& folder,
                   const JobContext& context);

}  // namespace gridmate::jobs::bench
