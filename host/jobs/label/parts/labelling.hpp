#pragma once

#include <functional>
#include <span>

#include "host/jobs/label/job.hpp"
#include "host/jobs/label/parts/plan.hpp"

namespace gridmate::jobs {

/// Hears the share of the work that is done, and the records since it last heard.
using OnAdvance = std::function<void(double share, double records)>;

/// Gives the rows of one part to `writer`. Their `index` and `line` count within it.
LabelSummary label_part(LabelJob& job, const formats::Slice& part, Backend& backend,
                        formats::TableWriter& writer, const OnAdvance& on_advance);

/// The same for a range of parts. `index` and `line` run on through those of one file.
LabelSummary label_parts(LabelJob& job, const PartPlan& plan, PartRange range, Backend& backend,
                         formats::TableWriter& writer, const OnAdvance& on_advance);

/// The summary of a range of parts, from one for each. Its messages give lines as they count in
/// their files, or else say that they do not.
LabelSummary add_up(const PartPlan& plan, PartRange range, std::span<const LabelSummary> summaries);

}  // namespace gridmate::jobs
