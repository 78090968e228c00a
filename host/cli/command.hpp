#pragma once

// What all commands have in common. Each has an options struct and a run function in a file of its
// own; its flags are declared in arguments.cpp.

#include <cstdint>

#include "host/formats/table_writer.hpp"
#include "host/jobs/backends.hpp"
#include "host/jobs/cluster/cluster.hpp"
#include "host/jobs/cluster/shard.hpp"
#include "host/jobs/cluster/stop.hpp"

namespace gridmate::cli {

enum class ExitStatus : std::uint8_t {
  kDone = 0,
  kCheckFailed = 1,
  kCannotBeDone = 2,  ///< also what a thrown Error becomes
  kStopped = jobs::kStoppedStatus,
};

struct SharedOptions {
  jobs::BackendOptions backend;
  int threads = 0;  ///< 0 for all cores. The limit is in force by the time a command runs.
  bool chess960 = false;
  double verify = 0;  ///< the share of the work to recompute on the reference, 0 to 1
  formats::OutputOptions output;
  bool quiet = false;  ///< no progress, notes or summary; errors and warnings still show
  jobs::Shard shard;
  bool sharded = false;              ///< also by --shard 1/1
  jobs::Cluster* cluster = nullptr;  ///< set by the time a command runs, also in a plain run
};

}  // namespace gridmate::cli
