// The summary of a part, as its receipt stores it.
#pragma once

#include <optional>

#include "host/label/summary.hpp"
#include "host/store/part_files.hpp"

namespace gridmate::jobs {

/// `tables` is the checksum of the Syzygy tables that the part was made with.
store::Findings to_findings(LabelSummary summary, std::uint64_t tables = 0);

struct PartSummary : LabelSummary {
  std::optional<std::uint64_t> tables{};  ///< from version 4 on
};

/// Nothing if they are damaged, or of a later version.
std::optional<PartSummary> to_summary(const store::Findings& findings);

}  // namespace gridmate::jobs
