#pragma once

#include <string>

#include "host/jobs/cluster/disk_file.hpp"
#include "host/jobs/label/parts/plan.hpp"

namespace gridmate::jobs {

/// The right to write some parts of one job into a folder, for as long as it lives. Shards claim
/// parts of the same folder side by side.
class FolderClaim {
 public:
  /// Makes the folder, whose name ends in a slash, if need be. Throws if it holds parts of another
  /// job, or if another run has claimed any of `range`.
  FolderClaim(const std::string& folder, const std::string& manifest, PartRange range,
              const MessageSink& warn);

  /// Whether an earlier run has begun the same job there.
  bool continues() const { return continues_; }

 private:
  DiskFile manifest_file_;
  bool continues_ = false;
};

}  // namespace gridmate::jobs
