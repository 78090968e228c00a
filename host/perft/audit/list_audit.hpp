#pragma once

#include "host/perft/audit/audit.hpp"

namespace gridmate::jobs {

/// What is wrong with the list is told as failed checks.
AuditSummary audit_list(const AuditRequest& request, const JobContext& context);

}  // namespace gridmate::jobs
