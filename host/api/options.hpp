#pragma once

// From the library's options to those of the jobs. A value that makes no sense is a BadArgument.

#include "host/jobs/backends.hpp"
#include "host/jobs/label/options.hpp"
#include "host/jobs/perft/case.hpp"
#include "include/gridmate/gridmate.hpp"

namespace gridmate::api {

jobs::BackendOptions backend_options(const RunOptions& options);
jobs::LabelOptions label_options(const LabelRequest& request);
jobs::PerftRequest perft_request(int depth, const CountOptions& options);

}  // namespace gridmate::api
