#pragma once

#include "host/label/job.hpp"

namespace gridmate::jobs {

/// Labels the parts that the folder of the request's output does not hold yet, on the `devices` of
/// each rank. All ranks must call it. The lead's report is of all parts of the shard, whichever run
/// did them.
std::optional<LabelReport> label_into_folder(const LabelRequest& request,
                                             const std::vector<Device>& devices, Cluster& cluster,
                                             const JobContext& context);

}  // namespace gridmate::jobs
