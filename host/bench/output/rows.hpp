#pragma once

#include "host/bench/standings.hpp"
#include "host/formats/table.hpp"

namespace gridmate::jobs::bench {

formats::Schema row_schema();

/// A row for each unit of each device. A device that failed before any was measured has one row.
formats::Table to_rows(const Results& results, const Standings& standings);

}  // namespace gridmate::jobs::bench
