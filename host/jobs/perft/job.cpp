#include "host/jobs/perft/job.hpp"

#include <fmt/format.h>

#include <utility>

#include "host/formats/notation/fen.hpp"
#include "host/jobs/cluster/stop.hpp"
#include "host/jobs/perft/checkpoint.hpp"
#include "host/jobs/perft/figures.hpp"
#include "host/jobs/perft/schedule.hpp"
#include "host/jobs/perft/worker.hpp"

namespace gridmate::jobs {
namespace {

/// One worker with nothing to save takes whole trees, as many as a CPU counts in some seconds.
constexpr Pacing kPacingAlone{.first_work = 1e11, .longest_seconds = 0};
constexpr Pacing kPacingWithCheckpoint{.longest_seconds = 5};

double estimated_work(std::span<const PerftCase> cases) {
  double nodes = 0;
  for (const PerftCase& item : cases)
    nodes += item.trees.empty() ? 1 : estimated_nodes(item.depth.value_or(0));
  return nodes;
}

bool same_record(const PerftCase& a, const PerftCase& b) {
  return a.index == b.index && a.source == b.source;
}

Checkpoint::Job describe_job(const PerftCase& first, const PerftRequest& request,
                             const PerftSetting& setting) {
  const auto flag = [](bool given) { return given ? "on" : "off"; };
  return {{"first position", first.position ? formats::to_fen(*first.position) : "bad"},
          {"first depth", first.depth ? std::to_string(*first.depth) : "none"},
          {"--divide", flag(request.divide)},
          {"--stats", flag(request.statistics)},
          {"--unique", flag(request.unique)},
          {"--no-hash", flag(!request.merge)},
          {"--subtrees", flag(setting.subtree_rows != nullptr)},
          {"--shard", fmt::format("{}/{}", setting.shard.index + 1, setting.shard.count)}};
}

/// The lead's side of a job: it takes one batch of cases at a time from subtrees to rows.
class PerftJob {
 public:
  PerftJob(const PerftRequest& request, const PerftRows& rows, const PerftListener& listener,
           const PerftSetting& setting)
      : request_(request), rows_(rows), listener_(listener), setting_(setting) {}

  PerftSummary run(CaseReader& reader, const BackendOptions& backend_options) {
    std::vector<PerftCase> batch = reader.next_batch();
    const MessageSink& warn = setting_.on_trouble ? setting_.on_trouble : listener_.on_warning;
    if (!setting_.checkpoint.empty() && !batch.empty())
      checkpoint_.emplace(setting_.checkpoint, describe_job(batch[0], request_, setting_), warn);

    Cluster alone;
    Cluster& cluster = setting_.cluster != nullptr ? *setting_.cluster : alone;
    // A full batch is likely to be followed by many more.
    const bool large = estimated_work(batch) * (reader.at_end() ? 1 : 10) >= kNodesWorthAGpu;
    const std::vector<Device> devices =
        choose_devices(backend_options, large || cluster.size() > 1);
    Crew crew(cluster, perft_workers(devices, request_, backend_options), warn);

    const bool one_position = reader.at_end() && reader.records_read() == 1;
    if (checkpoint_ && request_.unique)
      warn("--unique cannot be counted in parts, so the checkpoint saves only finished rows");
    const bool checked_by_cpu = request_.verify > 0 && large && devices[0].gpu;
    choose_rules(one_position, crew.members().size() > 1 || checked_by_cpu);
    PerftSchedule schedule(crew, request_, pacing(),
                           {.on_tally = std::bind_front(&PerftJob::enter, this),
                            .on_mismatch = listener_.on_mismatch,
                            .on_suspect = std::bind_front(&PerftJob::distrust, this),
                            .on_progress = std::bind_front(&PerftJob::tick, this)});
    for (; !batch.empty(); batch = reader.next_batch()) {
      listener_.on_batch(reader.at_end());
      keep_our_share(batch);
      count(batch, schedule);
    }
    if (checkpoint_) checkpoint_->finish();

    summary_.backend = crew.description();
    summary_.idle_records = reader.idle_records();
    summary_.verified += schedule.verified();
    return summary_;
  }

 private:
  /// Shards share the subtrees of one position, but the records of a suite, to check its counts.
  void choose_rules(bool one_position, bool shared) {
    rules_.merge = request_.merge;
    rules_.itemised = setting_.subtree_rows != nullptr;
    (one_position ? rules_.shard : record_shard_) = setting_.shard;
    if (request_.unique && !rules_.shard.is_whole())
      throw Error("--unique cannot be shared by --shard: distinct positions do not add up");
    in_tasks_ = shared || checkpoint_ || rules_.itemised || !rules_.shard.is_whole();
    rules_.cut = in_tasks_ && !request_.unique;
  }

  Pacing pacing() const {
    return checkpoint_ ? kPacingWithCheckpoint : in_tasks_ ? Pacing{} : kPacingAlone;
  }

  void keep_our_share(std::vector<PerftCase>& batch) {
    if (setting_.shard.is_whole()) return;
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

  void count(std::span<PerftCase> batch, PerftSchedule& schedule) {
    const Split split(batch, rules_, [&] {
      throw_if_stopped();
      listener_.on_progress(0, 0);
    });
    if (request_.verify > 0) verify_cuts(split);
    std::span<PerftCase> unwritten = batch;
    const auto write_before = [&](std::size_t subtree) {
      const std::size_t size =
          subtree == split.size()
              ? unwritten.size()
              : split.runs({subtree, subtree + 1})[0].tree->item - unwritten.data();
      write(std::exchange(unwritten, unwritten.subspan(size)).first(size));
    };
    ledger_.emplace(split, request_, [&](const Tally& tally) {
      if (rules_.itemised) setting_.on_subtrees(setting_.subtree_rows->tabulate(split, tally));
      write_before(tally.subtrees.end);
    });
    if (checkpoint_) resume(*checkpoint_, split, *ledger_);
    schedule.count(split, *ledger_);
    write_before(split.size());
  }

  void verify_cuts(const Split& split) {
    PerftVerifier verifier(request_, listener_.on_mismatch);
    for (const Split::Tree& tree : split.trees()) {
      if (!tree.is_cut()) continue;
      verifier.verify_cut(tree.item->place(),
                          {tree.whole->root, tree.whole->depth - tree.depth, {}, {tree.paths}});
    }
    summary_.verified.mismatches += verifier.verified().mismatches;
  }

  void resume(Checkpoint& checkpoint, const Split& split, Ledger& ledger) {
    const std::vector<Tally> tallies = checkpoint.begin_batch(split);
    const std::optional<Checkpoint::Progress> progress = checkpoint.resumed();
    if (!std::exchange(told_of_resuming_, true) && progress && setting_.on_resume) {
      setting_.on_resume(fmt::format("resumed {} of {} subtrees", progress->saved,
                                     std::max<std::uint64_t>(progress->subtrees, split.size())));
    }
    for (const Tally& tally : tallies) {
      if (!ledger.restore(tally)) continue;
      for (std::size_t i = 0; i < tally.figures.size(); i += figures_asked(request_))
        summary_.resumed_nodes = saturating_add(summary_.resumed_nodes, tally.figures[i]);
    }
  }

  void enter(Tally tally) {
    if (checkpoint_) checkpoint_->save(tally);
    if (ledger_) ledger_->enter(std::move(tally));
  }

  void distrust(const std::string& device) {
    if (checkpoint_) checkpoint_->distrust(device);
  }

  void tick(double share, double nodes) {
    if (checkpoint_) checkpoint_->sync_now_and_then();
    listener_.on_progress(share, nodes);
  }

  void write(std::span<PerftCase> cases) {
    if (cases.empty()) return;
    for (PerftCase& item : cases) judge(item, summary_, listener_);
    listener_.on_rows(rows_.tabulate(cases));
  }

  const PerftRequest& request_;
  const PerftRows& rows_;
  const PerftListener& listener_;
  const PerftSetting& setting_;
  std::optional<Checkpoint> checkpoint_;
  std::optional<Ledger> ledger_;  ///< of the current batch
  SplitRules rules_;
  Shard record_shard_;
  std::uint64_t records_ = 0;
  bool in_tasks_ = false;
  bool told_of_resuming_ = false;
  PerftSummary summary_;
};

}  // namespace

void judge(PerftCase& item, PerftSummary& summary, const PerftListener& listener) {
  const Count nodes = item.nodes();
  if (nodes == kOverflow) item.error = "overflow: the count does not fit 128 bits";
  if (item.error.empty()) {
    ++summary.counted;
    summary.nodes = saturating_add(summary.nodes, nodes);
  } else {
    ++summary.errors;
    listener.on_warning(item.place() + ": " + item.error);
  }
  if (!item.expected) return;
  if (nodes == *item.expected) {
    ++summary.matches;
  } else {
    ++summary.mismatches;
    listener.on_mismatch(item.place() + ": depth " + std::to_string(item.depth.value_or(0)) +
                         " has " + (nodes == kOverflow ? "too many" : formats::to_decimal(nodes)) +
                         " nodes, not the " + formats::to_decimal(*item.expected) + " stated");
  }
}

PerftSummary run_perft_job(RecordSource records, const PerftRequest& request, const PerftRows& rows,
                           const BackendOptions& backend_options, const PerftListener& listener,
                           const PerftSetting& setting) {
  CaseReader reader(std::move(records), request, listener.on_warning);
  return PerftJob(request, rows, listener, setting).run(reader, backend_options);
}

void serve_perft_job(Cluster& cluster, const PerftRequest& request,
                     const BackendOptions& backend_options) {
  const std::vector<Device> devices = choose_devices(backend_options);
  Crew(cluster, perft_workers(devices, request, backend_options), nullptr).serve();
}

}  // namespace gridmate::jobs
