#pragma once

#include "host/cli/command.hpp"

namespace gridmate::cli {

/// Lists the GPUs and the CPU, and says why if there is no GPU.
ExitStatus run_devices(const SharedOptions& shared);

}  // namespace gridmate::cli
