#pragma once

#include <functional>

#include "host/cli/command.hpp"

namespace gridmate::cli {

struct Invocation {
  SharedOptions shared;
  std::function<ExitStatus(const SharedOptions&)> run;
};

/// Throws an Error for a mistake in the arguments. --help and --version are commands like others.
Invocation parse_arguments(int argc, const char* const* argv);

}  // namespace gridmate::cli
