#pragma once

// Each command runs its request, and words the answer.

#include <functional>
#include <optional>
#include <string>
#include <vector>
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

struct Invocation {
  std::function<ExitStatus(api::Session&, Console&)> run;

  /// For a command that ranks can share.
  std::optional<JobId> job_id;
  bool quiet = false;
};

/// --help and --version are commands like others, and a mistake gives one that throws an Error.
Invocation parse_arguments(int argc, const char* const* argv);

// Scripts with which shells complete commands, flags and choices. Any other word is a file.

struct FlagOutline {
  std::vector<std::string> spellings;  ///< as in "-o" and "--output"
  std::string help;
  bool takes_value = false;
  std::string choices;  ///< separated by spaces
};

struct CommandOutline {
  std::string name;
  std::string help;
  std::vector<FlagOutline> flags;
  std::vector<CommandOutline> commands;
};

std::string bash_completions(const CommandOutline& program);
std::string zsh_completions(const CommandOutline& program);
std::string fish_completions(const CommandOutline& program);

}  // namespace gridmate::cli
