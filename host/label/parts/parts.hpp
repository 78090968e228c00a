#pragma once

// Labelling an input part by part.

#include <span>
#include "host/label/job.hpp"
#include "host/label/labeller.hpp"
#include "host/label/parts/plan.hpp"

namespace gridmate::jobs {

/// Gives the rows of one part to `writer`. They are numbered on from its `preceding`.
LabelSummary label_part(const Labeller& labeller, const formats::Slice& part, Backend& backend,
                        formats::TableWriter& writer, const JobContext& context,
                        Repeats* repeats = nullptr);

/// The same for a range of parts. If the job needs to, it first counts what precedes them.
LabelSummary label_parts(const Labeller& labeller, const LabelRequest& request,
                         const PartPlan& plan, store::PartRange range, Backend& backend,
                         formats::TableWriter& writer, const JobContext& context);

/// The summary of a range of parts, from one for each. Its messages give lines as they count in
/// their files, or else say that they do not. Those of parts that `are_placed` do already.
LabelSummary add_up(const PartPlan& plan, store::PartRange range,
                    std::span<const LabelSummary> summaries, bool are_placed);

/// Labels the parts that the folder of the request's output does not hold yet, on the `devices` of
/// each rank. All ranks must call it. The lead's report is of all parts of the shard, whichever run
/// did them.
std::optional<LabelReport> label_into_folder(const LabelRequest& request,
                                             const std::vector<Device>& devices, Cluster& cluster,
                                             const JobContext& context);

}  // namespace gridmate::jobs
