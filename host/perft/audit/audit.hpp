#pragma once

#include <string>
#include <vector>

#include "core/perft/count.hpp"
#include "host/cluster/devices.hpp"

namespace gridmate::jobs {

/// host/api/options.cpp says what each option means.
struct AuditRequest {
  std::string input;
  double sample = 1;
  BackendOptions backend;
};

struct AuditSummary {
  std::uint64_t entries = 0;  ///< rows of a list, or tasks of a checkpoint
  std::uint64_t recounted = 0;
  std::string backend;  ///< empty if nothing was counted
  Count nodes = 0;      ///< that the entries add up to

  std::uint64_t cases = 0;
  std::string first_case;   ///< as in "perft 6 of FEN"; empty if the input does not say
  std::string share;        ///< as in "3 of 16", for the work of a shard
  bool knows_whole = true;  ///< else nothing shows what is missing or doubled
};

/// Counts a list of subtrees or a checkpoint again. Gives nothing if it has told of a failed check.
std::optional<AuditSummary> audit(const AuditRequest& request, const JobContext& context);

}  // namespace gridmate::jobs
