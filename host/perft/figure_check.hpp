#pragma once

#include "host/perft/case.hpp"
#include "host/system/job_context.hpp"

namespace gridmate::jobs {

/// Holds a counted case against the figures that its row states, and tells of each that is wrong.
/// Those that the request has not asked for are counted here, unless the tree is large.
bool has_right_figures(const PerftCase& item, const PerftRequest& request,
                       const JobContext& context);

}  // namespace gridmate::jobs
