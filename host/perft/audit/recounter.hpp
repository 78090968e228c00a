#pragma once

#include "host/perft/audit/audit.hpp"
#include "host/perft/tasks/schedule.hpp"
#include "host/perft/tasks/task.hpp"
#include "host/perft/tree_counter.hpp"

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
  std::optional<WorkerPool> worker_pool_;
  std::optional<PerftSchedule> schedule_;
  SubtreeTable* subtree_table_ = nullptr;
};

inline void Recounter::count(const Split& split, SubtreeTable& subtree_table,
                             std::vector<Tally> doubted) {
  if (subtree_table.first_uncounted() == split.size()) return;
  subtree_table_ = &subtree_table;
  if (!schedule_) {
    const bool large =
        worth_a_gpu(workload_of_nodes(subtree_table.total_work() - subtree_table.counted_work()),
                    request_.backend);
    std::vector<Device> devices = choose_devices(request_.backend, context_, large);
    if (!devices[0].gpu) devices[0].memory -= 2 * context_.memory / kListShareIsOneIn;
    // An audit changes nothing, so it voids nothing.
    const auto ignore = [](const std::string& /*device*/) {};
    schedule_.emplace(
        worker_pool_.emplace(alone_, perft_workers(devices, request_), context_), request_,
        Pacing{},
        PerftSchedule::Callbacks{[this](Tally tally) { subtree_table_->enter(std::move(tally)); },
                                 ignore, ignore},
        context_);
  }
  schedule_->count(split, subtree_table, std::move(doubted));
}

/// What is wrong with the folder is told as failed checks.
AuditSummary audit_checkpoint(const AuditRequest& request, const JobContext& context);

/// What is wrong with the list is told as failed checks.
AuditSummary audit_list(const AuditRequest& request, const JobContext& context);

}  // namespace gridmate::jobs
