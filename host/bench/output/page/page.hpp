#pragma once

#include <string>

#include "host/bench/standings.hpp"

namespace gridmate::jobs::bench {

/// One HTML page, without scripts, that loads nothing.
std::string to_html(const Results& results, const Standings& standings);

}  // namespace gridmate::jobs::bench
