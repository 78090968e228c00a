#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/formats/table_writer.hpp"
#include "host/system/job_context.hpp"

namespace gridmate::jobs {

/// host/api/options.cpp says what each option means.
struct MergeRequest {
  std::vector<std::string> inputs;
  formats::OutputOptions output;
};

struct MergeSummary {
  std::uint64_t shards = 0;
  std::uint64_t rows = 0;
  std::map<int, Count> nodes_by_depth;
};

/// Writes the rows that the job has without shards. If the shards are not a whole set, it tells of
/// failed checks, and writes and gives nothing.
std::optional<MergeSummary> merge_shards(const MergeRequest& request, const JobContext& context);

}  // namespace gridmate::jobs
