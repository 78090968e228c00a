#pragma once

#include <span>

#include "host/label/labeller.hpp"
#include "host/label/parts/plan.hpp"

namespace gridmate::jobs {

/// Gives the rows of one part to `writer`. Their `index` and `line` count within it.
LabelSummary label_part(const Labeller& labeller, const formats::Slice& part, Backend& backend,
                        formats::TableWriter& writer, const JobContext& context,
                        Repeats* repeats = nullptr);

/// The same for a range of parts. `index` and `line` run on through those of one file.
LabelSummary label_parts(const Labeller& labeller, const PartPlan& plan, store::PartRange range,
                         Backend& backend, formats::TableWriter& writer, const JobContext& context);

/// The summary of a range of parts, from one for each. Its messages give lines as they count in
/// their files, or else say that they do not.
LabelSummary add_up(const PartPlan& plan, store::PartRange range,
                    std::span<const LabelSummary> summaries);

}  // namespace gridmate::jobs
