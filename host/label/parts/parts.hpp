#pragma once

// Labelling an input part by part.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/cluster/devices.hpp"
#include "host/formats/records/slice.hpp"
#include "host/label/job.hpp"
#include "host/label/labeller.hpp"
#include "host/label/request.hpp"
#include "host/label/summary.hpp"
#include "host/store/part_files.hpp"

namespace gridmate::jobs {

/// How the inputs of a label job fall into parts. It does not depend on who labels them.
struct PartPlan {
  std::vector<formats::Slice> parts;
  std::uint64_t part_size = 0;
  bool several_sources = false;
  std::vector<std::string> skipped;  ///< files in folders that are no inputs

  /// Shards take runs of parts of about equal bytes, so their rows follow one another.
  store::PartRange share_of(Shard shard) const;

  /// The parts of a range, with those of one file as one slice.
  std::vector<formats::Slice> joined(store::PartRange range) const;
};

/// A `part_size` of 0 suits the size of the inputs. Throws if one of them is no file or folder, or
/// if writing the output would change them.
PartPlan plan_parts(const LabelRequest& request);

// What lies before a part in its file, so that its rows have the `index` and `line` of an uncut
// run.

/// Reads a slice, on all threads, for no more than the number of its records and lines.
LabelSummary count_records(const formats::Slice& slice, const LabelRequest& request,
                           const JobContext& context);

// Labelling.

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
