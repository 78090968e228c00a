#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/cli/command.hpp"
#include "host/jobs/perft/case.hpp"

namespace gridmate::cli {

struct PerftCommandOptions {
  std::vector<std::string> inputs;
  std::optional<std::string> fen;
  std::string fen_column;
  std::string moves;
  bool no_hash = false;
  bool strict = false;
  jobs::PerftRequest request;
  std::string checkpoint;
  std::string subtrees;
};

ExitStatus run_perft(const PerftCommandOptions& options, const SharedOptions& shared);

}  // namespace gridmate::cli
