// Each command runs its request, and words the answer.
#pragma once

#include "host/api/session.hpp"
#include "host/cli/console.hpp"

namespace gridmate::cli {

enum class ExitStatus : std::uint8_t {
  kDone = 0,
  kCheckFailed = 1,   ///< also what kDone becomes if the job has told of a failed check
  kCannotBeDone = 2,  ///< also what a thrown Error becomes
  kStopped = 3,
};

ExitStatus run(jobs::LabelRequest request, api::Session& session, Console& console);
ExitStatus run(jobs::PerftRequest request, api::Session& session, Console& console);
ExitStatus run(jobs::MergeRequest request, api::Session& session, Console& console);
ExitStatus run(jobs::AuditRequest request, api::Session& session, Console& console);
ExitStatus run(jobs::EngineCheckRequest request, api::Session& session, Console& console);
ExitStatus run(jobs::bench::BenchRequest request, api::Session& session, Console& console);
ExitStatus run(jobs::bench::CompareRequest request, api::Session& session, Console& console);
ExitStatus run(jobs::bench::ReportRequest request, api::Session& session, Console& console);
ExitStatus run(jobs::bench::ReplayRequest request, api::Session& session, Console& console);
ExitStatus run(api::DevicesRequest request, api::Session& session, Console& console);

/// Answers UCI's `go perft` as Stockfish does, for tools that need an engine to compare with.
ExitStatus run(api::UciRequest request, api::Session& session, Console& console);

}  // namespace gridmate::cli
