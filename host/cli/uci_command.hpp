#pragma once

#include "host/cli/command.hpp"

namespace gridmate::cli {

/// Answers UCI's `go perft` as Stockfish does, for tools that need an engine to compare with.
ExitStatus run_uci(const SharedOptions& shared);

}  // namespace gridmate::cli
