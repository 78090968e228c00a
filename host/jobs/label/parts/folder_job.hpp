#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/jobs/backends.hpp"
#include "host/jobs/cluster/cluster.hpp"
#include "host/jobs/label/parts/labelling.hpp"

namespace gridmate::jobs {

struct FolderRequest {
  std::vector<std::string> inputs;
  LabelOptions options;           ///< not `unique`, which needs all rows in one place
  formats::OutputOptions output;  ///< its path is the folder
  std::uint64_t part_size = 0;    ///< 0 for the default
  Shard shard;
};

struct FolderListener {
  MessageSink warn;
  MessageSink note;
  OnAdvance on_advance;  ///< of the parts that were not complete
};

struct FolderOutcome {
  LabelSummary summary;  ///< of all parts of the shard, whichever run did them
  std::uint64_t resumed_records = 0;
  std::size_t parts = 0;  ///< of the shard
  std::size_t all_parts = 0;
  std::string backend;
};

/// Labels the parts that the folder does not hold yet, on the `devices` of each rank. All ranks
/// must call it. Only the lead has an outcome, and only its listener hears anything.
std::optional<FolderOutcome> label_into_folder(const FolderRequest& request,
                                               const std::vector<Device>& devices, Cluster& cluster,
                                               const FolderListener& listener);

}  // namespace gridmate::jobs
