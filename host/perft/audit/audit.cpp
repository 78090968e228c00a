
#include <fmt/format.h>

#include <atomic>
#include <filesystem>

#include "host/formats/notation/fen.hpp"
#include "host/perft/audit/recounter.hpp"
#include "host/perft/case.hpp"
#include "host/perft/job.hpp"
#include "host/perft/tasks/checkpoint.hpp"
#include "host/perft/tasks/saved_job.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs {
namespace {

/// What is wrong with the folder is told as failed checks.
class CheckpointAudit {
 public:
  CheckpointAudit(const AuditRequest& request, RequestOf request_of, const JobContext& context)
      : folder_(request.input),
        context_(context),
        checkpoint_(folder_, context),
        job_(request_of(checkpoint_.job())),
        sampler_(request.sample),
        recounter_(job_, context) {
    job_.backend = request.backend;
  }

  AuditSummary run() {
    if (CaseLog::is_begun_in(folder_)) {
      audit_logged_cases();
    } else {
      audit_first_case();
    }
    if (const Shard shard = job_.shard.value_or(Shard{}); !shard.is_whole())
      summary_.share = fmt::format("{} of {}", shard.index + 1, shard.count);
    summary_.backend = recounter_.description();
    return summary_;
  }

 private:
  void fail(const std::string& cause) const { context_.fail_check({checkpoint_.path()}, cause); }

  void audit_logged_cases() {
    CaseLog log(folder_);
    while (std::optional<SavedBatch> batch = log.next_batch(job_)) {
      if (!audit_batch(*batch))
        return fail(fmt::format(
            "the entries of batch {} are not for the positions that the folder names", batch_));
    }
    if (!log.at_end()) {
      fail("missing: the job has not run to its end; its command resumes it");
    } else if (checkpoint_.has_later_batches()) {
      fail(fmt::format("it has entries past batch {}, where the job ends", batch_));
    }
  }

  /// The fingerprint of the saved entries shows whether the job was no more than that.
  void audit_first_case() {
    SavedBatch batch = first_case_of(checkpoint_.job(), job_);
    if (!batch.cases.empty() && audit_batch(batch) && !checkpoint_.has_later_batches()) return;
    throw Error("the checkpoint in " + folder_ +
                " names only the first of its positions and depths; run its command once more, "
                "which adds the others and keeps the saved work");
  }

  /// Returns false if the saved entries are for other subtrees.
  bool audit_batch(SavedBatch& batch) {
    ++batch_;
    const Split split(batch.cases, checkpoint_.rules_for(split_rules(job_, batch.one_position)),
                      context_);
    if (!checkpoint_.fits_next_batch(split)) return false;
    SubtreeTable subtree_table(split, job_, [](const Tally& /*tally*/) {});
    std::vector<Tally> doubted;
    for (Tally& tally : checkpoint_.begin_batch(split)) {
      ++summary_.entries;
      if (!subtree_table.reserve(tally)) {
        context_.fail_check(
            tally.saved_at.value_or(Place{}),
            fmt::format("doubled or malformed: {} has saved subtrees {} up to {}, which "
                        "do not exist, are in an earlier entry, or have other figures",
                        tally.device, tally.subtrees.begin, tally.subtrees.end));
      } else if (sampler_.takes_next()) {
        doubted.push_back(std::move(tally));
      } else {
        subtree_table.enter(std::move(tally));
      }
    }
    write_off_missing(split, subtree_table);
    summary_.recounted += doubted.size();
    recounter_.count(split, subtree_table, std::move(doubted));
    for (const PerftCase& item : batch.cases) {
      summary_.nodes = saturating_add(summary_.nodes, item.nodes());
      if (++summary_.cases == 1)
        summary_.first_case =
            name_of_count(item.position.value_or(Position{}), item.depth.value_or(0));
    }
    return true;
  }

  /// They are entered as 0, so that they are not counted.
  void write_off_missing(const Split& split, SubtreeTable& subtree_table) const {
    for (const SubtreeRange range : subtree_table.open_ranges()) {
      fail(fmt::format("missing: no entry has subtrees {} up to {} of the {} in batch {}",
                       range.begin, range.end, split.size(), batch_));
      Tally blank{range, "", std::vector<Count>(split.runs(range).size() * figures_asked(job_))};
      subtree_table.reserve(blank);
      subtree_table.enter(std::move(blank));
    }
  }

  std::string folder_;
  const JobContext& context_;
  Checkpoint checkpoint_;
  PerftRequest job_;
  Sampler sampler_;
  Recounter recounter_;
  std::uint64_t batch_ = 0;
  AuditSummary summary_;
};

}  // namespace

void Recounter::count(const Split& split, SubtreeTable& subtree_table, std::vector<Tally> doubted) {
  if (subtree_table.first_uncounted() == split.size()) return;
  if (!schedule_) {
    const bool large =
        worth_a_gpu(workload_of_nodes(subtree_table.total_work() - subtree_table.counted_work()),
                    request_.backend);
    std::vector<Device> devices = choose_devices(request_.backend, context_, large);
    if (!devices[0].gpu) devices[0].memory -= 2 * context_.memory / kListShareIsOneIn;
    worker_pool_.emplace(alone_, perft_workers(devices, request_), context_);
    schedule_.emplace(*worker_pool_, request_, Pacing{}, nobody_, context_);
  }
  schedule_->count(split, subtree_table, std::move(doubted));
}

std::string name_of_count(const Position& position, int depth) {
  return fmt::format("perft {} of {}", depth, formats::to_fen(position));
}

std::optional<AuditSummary> audit(const AuditRequest& request, RequestOf request_of,
                                  const JobContext& context) {
  std::atomic<std::uint64_t> problems = 0;
  const JobContext brief = telling_first_few(context);
  JobContext counting = context;
  counting.on_diagnostic = [&](Severity severity, const Diagnostic& diagnostic) {
    if (severity == Severity::kFailedCheck) ++problems;
    brief.on_diagnostic(severity, diagnostic);
  };
  std::error_code absent;
  const AuditSummary summary = std::filesystem::is_directory(request.input, absent)
                                   ? CheckpointAudit(request, request_of, counting).run()
                                   : audit_list(request, counting);
  if (problems == 0) return summary;
  context.tell(Severity::kFailedCheck,
               "the audit has found " + system::counted(problems, "problem"));
  return std::nullopt;
}

}  // namespace gridmate::jobs
