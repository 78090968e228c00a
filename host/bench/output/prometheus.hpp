#pragma once

#include <string>

#include "host/bench/standings.hpp"

namespace gridmate::jobs::bench {

/// Prometheus's text format, without the timestamps that the textfile collector refuses.
std::string to_prometheus(const Results& results, const Standings& standings);

}  // namespace gridmate::jobs::bench
