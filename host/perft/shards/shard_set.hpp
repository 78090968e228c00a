#pragma once

#include <optional>

#include "host/perft/sorted_rows.hpp"
#include "host/system/job_context.hpp"

namespace gridmate::jobs {

/// The rows of all shards of one job.
struct ShardSet {
  std::uint64_t shards = 0;
  formats::Schema schema;  ///< the columns that the job has without shards
  SortedRows rows;         ///< by their row in the job, and then their shard
};

/// Gives nothing unless the rows are whole, unchanged and of one job; failed checks then say why.
/// Throws for an input that no shard has written.
std::optional<ShardSet> read_shards(formats::Inputs& inputs, const JobContext& context);

}  // namespace gridmate::jobs
