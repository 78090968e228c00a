#include "host/perft/audit/audit.hpp"

#include <atomic>
#include <filesystem>

#include "host/perft/audit/recounter.hpp"
#include "host/perft/job.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs {

std::optional<AuditSummary> audit(const AuditRequest& request, const JobContext& context) {
  std::atomic<std::uint64_t> problems = 0;
  const JobContext brief = telling_first_few(context);
  JobContext counting = context;
  counting.on_diagnostic = [&](Severity severity, const Diagnostic& diagnostic) {
    if (severity == Severity::kFailedCheck) ++problems;
    brief.on_diagnostic(severity, diagnostic);
  };
  std::error_code absent;
  const AuditSummary summary = std::filesystem::is_directory(request.input, absent)
                                   ? audit_checkpoint(request, counting)
                                   : audit_list(request, counting);
  if (problems == 0) return summary;
  context.tell(Severity::kFailedCheck,
               "the audit has found " + system::counted(problems, "problem"));
  return std::nullopt;
}

}  // namespace gridmate::jobs
