#pragma once

#include <functional>
#include <optional>
#include <string>

#include "host/cli/commands.hpp"

namespace gridmate::cli {

struct Invocation {
  std::function<ExitStatus(api::Session&, Console&)> run;

  /// For a command that ranks can share.
  std::optional<Mission> mission;
  bool quiet = false;
};

/// --help and --version are commands like others, and a mistake gives one that throws an Error.
Invocation parse_arguments(int argc, const char* const* argv);

}  // namespace gridmate::cli
