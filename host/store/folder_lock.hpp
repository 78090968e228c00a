#pragma once

#include <string>

#include "host/store/identity.hpp"
#include "host/store/part_files.hpp"
#include "host/system/disk_file.hpp"

namespace gridmate::store {

/// The right to write some parts of one job into a folder, for as long as it lives. Shards lock
/// parts of the same folder side by side. The folder's manifest holds the job's identity.
class FolderLock {
 public:
  /// Makes the folder if need be. Throws if it holds parts of another
  /// job, or if another run has locked any of `range`.
  FolderLock(const PartFiles& files, const Identity& identity, PartRange range,
             const JobContext& context);

  /// Whether an earlier run has begun the same job there.
  bool continues() const { return continues_; }

 private:
  system::DiskFile manifest_file_;
  bool continues_ = false;
};

}  // namespace gridmate::store
