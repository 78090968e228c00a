// The summary of a part, as its receipt stores it.
#pragma once

#include <optional>

#include "host/label/summary.hpp"
#include "host/store/part_files.hpp"

namespace gridmate::jobs {

store::Findings to_findings(LabelSummary summary);

/// Nothing if they are damaged, or of a later version.
std::optional<LabelSummary> to_summary(const store::Findings& findings);

}  // namespace gridmate::jobs
