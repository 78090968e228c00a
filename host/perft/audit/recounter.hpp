#pragma once

#include "host/perft/job.hpp"
#include "host/perft/tasks/schedule.hpp"

namespace gridmate::jobs {

/// The devices of an audit. They are chosen when there first is work for them.
class Recounter {
 public:
  Recounter(const PerftRequest& request, JobContext context)
      : request_(request), context_(std::move(context)) {}

  /// See PerftSchedule::count().
  void count(const Split& split, SubtreeTable& subtree_table, std::vector<Tally> doubted = {});

  /// Empty until it has counted.
  std::string description() const { return worker_pool_ ? worker_pool_->description() : ""; }

 private:
  const PerftRequest& request_;
  JobContext context_;
  Cluster alone_;
  TallySaver nobody_;
  std::optional<WorkerPool> worker_pool_;
  std::optional<PerftSchedule> schedule_;
};

/// As in "perft 6 of FEN".
std::string name_of_count(const Position& position, int depth);

/// What is wrong with the list is told as failed checks.
AuditSummary audit_list(const AuditRequest& request, const JobContext& context);

}  // namespace gridmate::jobs
