#pragma once

// A manifest is a text of all that decides a job's parts: a line for each thing, with its name and
// its value. Two runs do the same job if their manifests are equal.

#include <string>
#include <string_view>

#include "host/formats/table.hpp"
#include "host/jobs/label/options.hpp"
#include "host/jobs/label/parts/plan.hpp"

namespace gridmate::jobs {

/// `extension` is that of the part files.
std::string manifest_of(const PartPlan& plan, const LabelOptions& options,
                        const formats::Schema& schema, std::string_view extension);

/// The first way in which two manifests differ, as in "--mate has changed from 2 to 3".
std::string difference_between(std::string_view stored, std::string_view wanted);

}  // namespace gridmate::jobs
