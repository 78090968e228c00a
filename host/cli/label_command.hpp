#pragma once

#include <string>
#include <vector>

#include "host/cli/command.hpp"
#include "host/jobs/label/options.hpp"

namespace gridmate::cli {

struct LabelCommandOptions {
  std::vector<std::string> inputs;
  jobs::LabelOptions job;
  bool strict = false;
  std::size_t part_size = 0;  ///< 0 for the default
};

ExitStatus run_label(const LabelCommandOptions& options, const SharedOptions& shared);

}  // namespace gridmate::cli
