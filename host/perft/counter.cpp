#include "host/perft/counter.hpp"

#include <fmt/format.h>

#include <utility>

#include "host/perft/batches.hpp"
#include "host/perft/tasks/checkpoint.hpp"
#include "host/perft/tasks/saved_job.hpp"
#include "host/perft/tasks/schedule.hpp"
#include "host/perft/tasks/task.hpp"
#include "host/perft/tree_counter.hpp"

namespace gridmate::jobs {
namespace {

/// One worker with nothing to save takes whole trees, as many as a CPU counts in some seconds.
constexpr Pacing kPacingAlone{.first_work = 1e11, .longest_seconds = 0};
constexpr Pacing kPacingWithCheckpoint{.longest_seconds = 5};

/// Listed subtrees merge within a task, so a worker that shares with none starts with a large one.
constexpr Pacing kPacingOfAList{.first_work = kPacingAlone.first_work};

std::vector<Device> devices_for(const PerftRequest& request, const Cluster& cluster,
                                const JobContext& context, bool large) {
  std::vector<Device> devices =
      choose_devices(request.backend, context, large || cluster.size() > 1);
  if (!devices[0].gpu && (request.needs_subtrees() || cluster.size() > 1)) {
    devices[0].memory -= 2 * context.memory / kListShareIsOneIn;
  }
  return devices;
}

/// The lead's side of a job: it cuts each batch into subtrees, has workers count them, and saves
/// their counts.
class Lead {
 public:
  Lead(const PerftFlow& flow, const PerftRequest& request, const JobContext& context)
      : flow_(flow), request_(request), context_(context), batches_(flow, request, context) {
    if (request.checkpoint.empty() || batches_.first().empty()) return;
    checkpoint_.emplace(request.checkpoint, identity_of(batches_.first()[0], request), context);
    case_log_.emplace(request.checkpoint, context);
  }

  PerftSummary run(Cluster& cluster) {
    // A full batch is likely to be followed by many more.
    const bool large =
        worth_a_gpu(workload_of_cases(batches_.first(), request_, batches_.has_more() ? 10 : 1),
                    request_.backend);
    const std::vector<Device> devices = devices_for(request_, cluster, context_, large);
    WorkerPool worker_pool(cluster, perft_workers(devices, request_), context_);

    const bool checked_by_cpu = request_.verify > 0 && large && devices[0].gpu;
    const Pacing pacing = choose_rules(worker_pool.member_list().size() > 1 || checked_by_cpu);
    JobContext of_batch = context_;
    of_batch.on_progress = [this](const Progress& progress) {
      if (checkpoint_) checkpoint_->sync_now_and_then();
      batches_.tell(progress);
    };
    TallySaver nobody;
    PerftSchedule schedule(worker_pool, request_, pacing, checkpoint_ ? *checkpoint_ : nobody,
                           of_batch);

    PerftSummary summary = batches_.run(
        [&](std::span<PerftCase> batch) { count(batch, schedule, of_batch); }, rules_.version);
    if (checkpoint_) checkpoint_->finish();
    if (case_log_) case_log_->finish();
    summary.backend = worker_pool.description();
    summary.verified += schedule.verified();
    return summary;
  }

 private:
  Pacing choose_rules(bool shared) {
    rules_ = split_rules(request_, batches_.is_one_position());
    if (checkpoint_) rules_ = checkpoint_->rules_for(rules_);
    const bool in_tasks = shared || checkpoint_ || rules_.itemised || !rules_.shard.is_whole();
    if (!in_tasks) rules_.cut = rules_.sliced = false;
    if (checkpoint_) return kPacingWithCheckpoint;
    if (rules_.itemised && !shared) return kPacingOfAList;
    return in_tasks ? Pacing{} : kPacingAlone;
  }

  void count(std::span<PerftCase> batch, PerftSchedule& schedule, const JobContext& of_batch) {
    const Split split(batch, rules_, of_batch);
    if (request_.verify > 0) verify_cuts(split);
    SubtreeTable subtree_table(split, request_, [&](const Tally& tally) {
      if (rules_.itemised) flow_.on_subtrees(split, tally);
      const std::size_t next = tally.subtrees.end;
      if (next < split.size()) batches_.write_before(split.runs({next, next + 1})[0].tree->item);
    });
    std::vector<Tally> doubted;
    if (checkpoint_) doubted = resume(*checkpoint_, split, subtree_table);
    // Only now are the cases known to fit the checkpoint.
    if (case_log_) case_log_->begin_batch(batch, batches_.is_one_position());
    schedule.count(split, subtree_table, std::move(doubted));
  }

  void verify_cuts(const Split& split) {
    PerftVerifier verifier(request_, context_);
    for (const Split::Tree& tree : split.trees()) {
      if (!tree.is_cut()) continue;
      verifier.verify_cut(tree.item->place(),
                          {tree.whole->root, tree.whole->depth - tree.depth, {}, {tree.paths}});
    }
    batches_.summary.verified.mismatches += verifier.take_verified().mismatches;
  }

  /// Returns the saved tallies that are to be counted again.
  std::vector<Tally> resume(Checkpoint& checkpoint, const Split& split,
                            SubtreeTable& subtree_table) {
    const std::vector<Tally> tallies = checkpoint.begin_batch(split);
    const std::optional<Checkpoint::Saved> progress = checkpoint.resumed();
    if (!std::exchange(told_of_resuming_, true) && progress) {
      context_.tell(Severity::kStatus,
                    fmt::format("resumed {} of {} subtrees", progress->saved,
                                std::max<std::uint64_t>(progress->subtrees, split.size())));
    }
    std::vector<Tally> doubted;
    for (const Tally& tally : tallies) {
      if (!subtree_table.reserve(tally)) continue;
      ++batches_.summary.resumed_entries;
      if (saved_entries_.takes_next()) {
        doubted.push_back(tally);
        continue;
      }
      subtree_table.enter(tally);
      for (std::size_t i = 0; i < tally.figures.size(); i += figures_asked(request_))
        batches_.summary.resumed_nodes =
            saturating_add(batches_.summary.resumed_nodes, tally.figures[i]);
    }
    return doubted;
  }

  const PerftFlow& flow_;
  const PerftRequest& request_;
  const JobContext& context_;
  Batches batches_;
  std::optional<Checkpoint> checkpoint_;
  std::optional<CaseLog> case_log_;
  Sampler saved_entries_{request_.verify};
  SplitRules rules_;
  bool told_of_resuming_ = false;
};

}  // namespace

PerftSummary count_cases(const PerftFlow& flow, const PerftRequest& request, Cluster& cluster,
                         const JobContext& context) {
  context.advance({});
  return Lead(flow, request, context).run(cluster);
}

void serve_perft(const PerftRequest& request, Cluster& cluster, const JobContext& context) {
  WorkerPool(cluster, perft_workers(devices_for(request, cluster, context, true), request), context)
      .serve();
}

}  // namespace gridmate::jobs
