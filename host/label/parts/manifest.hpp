#pragma once

#include "host/label/parts/plan.hpp"
#include "host/label/request.hpp"
#include "host/store/identity.hpp"

namespace gridmate::jobs {

/// All that decides a job's parts. `extension` is that of their files.
store::Identity identity_of(const PartPlan& plan, const LabelRequest& request,
                            const formats::Schema& schema, std::string_view extension);

}  // namespace gridmate::jobs
