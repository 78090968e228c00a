#pragma once

#include <cstdint>
#include <string>

#include "host/cli/command.hpp"
#include "host/jobs/label/summary.hpp"

namespace gridmate::cli {

/// What a label job has come to.
struct LabelReport {
  jobs::LabelSummary summary;
  double seconds = 0;
  std::string backend;
  std::uint64_t resumed_records = 0;  ///< those that took none of the time
  bool has_all_input = true;          ///< else usable records may be in another shard

  bool is_usable() const { return summary.bad_records < summary.records() || !has_all_input; }
};

/// "game", "position", or "record" for both.
std::string noun_for(const jobs::LabelSummary& summary);

/// Prints the summary and the problems. Throws if no record was usable.
ExitStatus conclude(const LabelReport& report, bool strict, bool quiet);

}  // namespace gridmate::cli
