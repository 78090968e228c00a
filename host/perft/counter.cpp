#include "host/perft/counter.hpp"
#include "host/perft/tree_counter.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "host/perft/case.hpp"
#include "host/perft/shards/stamp.hpp"
#include "host/perft/tasks/checkpoint.hpp"
#include "host/perft/tasks/saved_job.hpp"
#include "host/perft/tasks/schedule.hpp"
#include "host/perft/tasks/task.hpp"

namespace gridmate::jobs {
namespace {

/// One worker with nothing to save takes whole trees, as many as a CPU counts in some seconds.
constexpr Pacing kPacingAlone{.first_work = 1e11, .longest_seconds = 0};
constexpr Pacing kPacingWithCheckpoint{.longest_seconds = 5};

/// Listed subtrees merge within a task, so a worker that shares with none starts with a large one.
constexpr Pacing kPacingOfAList{.first_work = kPacingAlone.first_work};

bool same_record(const PerftCase& a, const PerftCase& b) {
  return a.index == b.index && a.source == b.source;
}

std::vector<Device> devices_for(const PerftRequest& request, const Cluster& cluster,
                                const JobContext& context, bool large) {
  std::vector<Device> devices =
      choose_devices(request.backend, context, large || cluster.size() > 1);
  if (!devices[0].gpu && (request.needs_subtrees() || cluster.size() > 1)) {
    devices[0].memory -= 2 * context.memory / kListShareIsOneIn;
  }
  return devices;
}

/// The lead's side of a job: it takes one batch of cases at a time from subtrees to rows.
class Lead {
 public:
  Lead(const PerftFlow& flow, const PerftRequest& request, const JobContext& context)
      : flow_(flow),
        request_(request),
        context_(context),
        shard_(request.shard.value_or(Shard{})) {}

  PerftSummary run(Cluster& cluster) {
    context_.advance({});
    CaseReader reader(flow_.records, request_, context_);
    std::vector<PerftCase> batch = reader.next_batch();
    if (!request_.checkpoint.empty() && !batch.empty()) {
      checkpoint_.emplace(request_.checkpoint, identity_of(batch[0], request_), context_);
      case_log_.emplace(request_.checkpoint, context_);
    }

    // A full batch is likely to be followed by many more.
    const bool large =
        worth_a_gpu(workload_of_cases(batch, request_, reader.at_end() ? 1 : 10), request_.backend);
    const std::vector<Device> devices = devices_for(request_, cluster, context_, large);
    WorkerPool worker_pool(cluster, perft_workers(devices, request_), context_);

    one_position_ = reader.at_end() && reader.records_read() == 1;
    const bool checked_by_cpu = request_.verify > 0 && large && devices[0].gpu;
    const Pacing pacing = choose_rules(worker_pool.member_list().size() > 1 || checked_by_cpu);
    JobContext of_batch = context_;
    of_batch.on_progress = std::bind_front(&Lead::tick, this);
    PerftSchedule::Callbacks callbacks{std::bind_front(&Lead::enter, this)};
    if (checkpoint_) {
      callbacks.distrust = std::bind_front(&Checkpoint::distrust, &*checkpoint_);
      callbacks.disown = std::bind_front(&Checkpoint::disown, &*checkpoint_);
    }
    PerftSchedule schedule(worker_pool, request_, pacing, callbacks, of_batch);

    Stamper stamper(request_, one_position_, rules_.version);
    for (; !batch.empty(); batch = reader.next_batch()) {
      batch_begin_ = batch_end_.value_or(0);
      batch_end_ = reader.at_end() ? 1 : flow_.share_read();
      if (!reader.at_end() && batch_end_ >= 1)
        batch_end_.reset();  // read, but not all counted: no telling
      if (request_.shard) stamper.stamp(batch, reader.at_end());
      keep_our_share(batch);
      count(batch, schedule, of_batch);
    }
    if (checkpoint_) checkpoint_->finish();
    if (case_log_) case_log_->finish();
    summary_.backend = worker_pool.description();
    summary_.is_share = !rules_.shard.is_whole();
    summary_.idle_records = reader.idle_records();
    summary_.verified += schedule.verified();
    return summary_;
  }

 private:
  /// Shards share the subtrees of one position, but the records of a suite, to check its counts.
  Pacing choose_rules(bool shared) {
    rules_ = split_rules(request_, one_position_);
    if (!one_position_) record_shard_ = shard_;
    if (checkpoint_) rules_ = checkpoint_->rules_for(rules_);
    const bool in_tasks = shared || checkpoint_ || rules_.itemised || !rules_.shard.is_whole();
    if (!in_tasks) rules_.cut = rules_.sliced = false;
    if (checkpoint_) return kPacingWithCheckpoint;
    if (rules_.itemised && !shared) return kPacingOfAList;
    return in_tasks ? Pacing{} : kPacingAlone;
  }

  void keep_our_share(std::vector<PerftCase>& batch) {
    if (shard_.is_whole()) return;
    std::vector<PerftCase> ours;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const bool ends_record = i + 1 == batch.size() || !same_record(batch[i], batch[i + 1]);
      if (!rules_.shard.is_whole()) batch[i].expected.reset();
      if (record_shard_.owns(records_)) ours.push_back(std::move(batch[i]));
      if (ends_record) ++records_;
    }
    summary_.foreign_cases += batch.size() - ours.size();
    batch = std::move(ours);
  }

  void count(std::span<PerftCase> batch, PerftSchedule& schedule, const JobContext& of_batch) {
    const Split split(batch, rules_, of_batch);
    if (request_.verify > 0) verify_cuts(split);
    std::span<PerftCase> unwritten = batch;
    const auto write_before = [&](std::size_t subtree) {
      const std::size_t size =
          subtree == split.size()
              ? unwritten.size()
              : split.runs({subtree, subtree + 1})[0].tree->item - unwritten.data();
      write(std::exchange(unwritten, unwritten.subspan(size)).first(size));
    };
    subtree_table_.emplace(split, request_, [&](const Tally& tally) {
      if (rules_.itemised) flow_.on_subtrees(split, tally);
      write_before(tally.subtrees.end);
    });
    std::vector<Tally> doubted;
    if (checkpoint_) doubted = resume(*checkpoint_, split, *subtree_table_);
    if (case_log_) case_log_->begin_batch(batch, one_position_);  // once they are known to fit
    schedule.count(split, *subtree_table_, std::move(doubted));
    write_before(split.size());
  }

  void verify_cuts(const Split& split) {
    PerftVerifier verifier(request_, context_);
    for (const Split::Tree& tree : split.trees()) {
      if (!tree.is_cut()) continue;
      verifier.verify_cut(tree.item->place(),
                          {tree.whole->root, tree.whole->depth - tree.depth, {}, {tree.paths}});
    }
    summary_.verified.mismatches += verifier.verified().mismatches;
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
      ++summary_.resumed_entries;
      if (saved_entries_.takes_next()) {
        doubted.push_back(tally);
        continue;
      }
      subtree_table.enter(tally);
      for (std::size_t i = 0; i < tally.figures.size(); i += figures_asked(request_))
        summary_.resumed_nodes = saturating_add(summary_.resumed_nodes, tally.figures[i]);
    }
    return doubted;
  }

  void enter(Tally tally) {
    if (checkpoint_) checkpoint_->save(tally);
    if (subtree_table_) subtree_table_->enter(std::move(tally));
  }

  void tick(const Progress& of_batch) {
    if (checkpoint_) checkpoint_->sync_now_and_then();
    std::optional<double> share;
    if (batch_end_) share = std::lerp(batch_begin_, *batch_end_, of_batch.share.value_or(0));
    context_.on_progress({share, of_batch.amount, "nodes"});
  }

  void write(std::span<PerftCase> cases) {
    if (cases.empty()) return;
    for (PerftCase& item : cases) {
      judge(item, request_, summary_, context_);
      if (item.errors.empty()) add_to_totals(item);
    }
    flow_.on_cases(cases);
  }

  void add_to_totals(const PerftCase& item) {
    constexpr std::size_t kMostTotals = 20;
    const int depth = item.depth.value_or(0);
    if (request_.divide && summary_.divide_totals.size() < kMostTotals)
      summary_.divide_totals.push_back({item.place(), depth, item.nodes()});
    if (request_.chess960_starts)
      summary_.sums_of_starts[depth] = saturating_add(summary_.sums_of_starts[depth], item.nodes());
  }

  const PerftFlow& flow_;
  const PerftRequest& request_;
  const JobContext& context_;
  Shard shard_;
  std::optional<Checkpoint> checkpoint_;
  std::optional<CaseLog> case_log_;
  Sampler saved_entries_{request_.verify};
  std::optional<SubtreeTable> subtree_table_;  ///< of the current batch
  SplitRules rules_;
  Shard record_shard_;
  std::uint64_t records_ = 0;
  double batch_begin_ = 0;  ///< the stretch of the input that the current batch stands for
  std::optional<double> batch_end_ = 0;
  bool one_position_ = false;
  bool told_of_resuming_ = false;
  PerftSummary summary_;
};

}  // namespace

void judge(PerftCase& item, const PerftRequest& request, PerftSummary& summary,
           const JobContext& context) {
  const Count nodes = item.nodes();
  summary.rows += item.row_count();
  if (nodes == kOverflow) item.errors = {overflow_error()};
  if (item.errors.empty()) {
    ++summary.counted;
    summary.nodes = saturating_add(summary.nodes, nodes);
  } else {
    ++summary.errors;
    context.warn(item.errors[0].at(item.place()));
  }
  if (!item.expected) return;
  if (nodes == *item.expected) {
    item.has_wrong_figure = !item.figures.empty() && !has_right_figures(item, request, context);
    ++(item.has_wrong_figure ? summary.mismatches : summary.matches);
  } else {
    ++summary.mismatches;
    const std::string found = nodes == kOverflow ? "too many" : formats::to_decimal(nodes);
    context.fail_check(item.place(), fmt::format("depth {} has {} nodes, not the {} stated",
                                                 item.depth.value_or(0), found, *item.expected));
  }
}

PerftSummary count_cases(const PerftFlow& flow, const PerftRequest& request, Cluster& cluster,
                         const JobContext& context) {
  return Lead(flow, request, context).run(cluster);
}

void serve_perft(const PerftRequest& request, Cluster& cluster, const JobContext& context) {
  WorkerPool(cluster, perft_workers(devices_for(request, cluster, context, true), request), context)
      .serve();
}

}  // namespace gridmate::jobs
