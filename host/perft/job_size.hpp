#pragma once

#include <span>

#include "host/cluster/race.hpp"
#include "host/formats/likely_text.hpp"
#include "host/perft/case.hpp"

namespace gridmate::jobs {

/// Of walking this many paths, one by one.
Workload workload_of_nodes(double nodes);

/// Of `times` as many cases as these.
Workload workload_of_cases(std::span<const PerftCase> cases, const PerftRequest& request,
                           int times);

/// Of a text of positions, each to be counted to a small depth.
Workload workload_of_suite(const formats::LikelyText& text, int depth);

}  // namespace gridmate::jobs
