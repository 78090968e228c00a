#pragma once

#include "host/perft/audit/audit.hpp"

namespace gridmate::jobs {

/// What is wrong with the folder is told as failed checks.
AuditSummary audit_checkpoint(const AuditRequest& request, const JobContext& context);

}  // namespace gridmate::jobs
