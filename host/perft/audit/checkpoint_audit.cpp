#include "host/perft/audit/recounter.hpp"

#include <fmt/format.h>

#include "host/perft/audit/listed_subtree.hpp"
#include "host/perft/figures.hpp"
#include "host/perft/tasks/checkpoint.hpp"
#include "host/perft/tasks/saved_job.hpp"

namespace gridmate::jobs {
namespace {

class CheckpointAudit {
 public:
  CheckpointAudit(const AuditRequest& request, const JobContext& context)
      : folder_(request.input),
        context_(context),
        checkpoint_(folder_, context),
        job_(request_of(checkpoint_.job())),
        sampler_(request.sample),
        recounter_(job_, with_nodes_as_unit(context)) {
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
  static JobContext with_nodes_as_unit(JobContext context) {
    context.on_progress = [tell = context.on_progress](const Progress& progress) {
      tell({progress.share, progress.amount, "nodes"});
    };
    return context;
  }

  void fail(std::string cause) const {
    context_.fail_check({.cause = std::move(cause), .place = {checkpoint_.path()}});
  }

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
    SavedBatch batch = first_case_of(checkpoint_.job());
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
            {.cause = fmt::format("doubled or malformed: {} has saved subtrees {} up to {}, which "
                                  "do not exist, are in an earlier entry, or have other figures",
                                  tally.device, tally.subtrees.begin, tally.subtrees.end),
             .place = tally.saved_at.value_or(Place{})});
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

AuditSummary audit_checkpoint(const AuditRequest& request, const JobContext& context) {
  return CheckpointAudit(request, context).run();
}

}  // namespace gridmate::jobs
