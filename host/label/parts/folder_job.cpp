#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <future>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "host/cluster/device_pool.hpp"
#include "host/cluster/wire.hpp"
#include "host/cluster/worker_pool.hpp"
#include "host/formats/records/slice.hpp"
#include "host/label/labeller.hpp"
#include "host/label/parts/parts.hpp"
#include "host/label/parts/repeat_passes.hpp"
#include "host/label/parts/saved.hpp"
#include "host/store/part_files.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs {
namespace {

/// Only the lead has the plan, since making it may take a pass over a file's frames.
struct PartTask {
  std::size_t part = 0;
  std::size_t part_count = 0;
  bool several_sources = false;
  formats::Slice slice;
  Pass pass = Pass::kRows;
  std::vector<formats::TagColumn> packed_tags;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(part, part_count, several_sources, slice.path, slice.file_size, slice.begin, slice.end,
            slice.modified, slice.encoding, slice.preceding.records, slice.preceding.lines, pass,
            packed_tags);
  }
};

struct PartAnswer {
  store::Findings findings;
  bool streamed = false;  ///< these two tell of a run, not of a part, so no receipt has them
  std::uint64_t declined = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(findings.version, findings.bytes, streamed, declined);
  }
};

class NoWriter final : public formats::TableWriter {
 public:
  formats::EncodedRows encode(const formats::Table& /*table*/) const override { return {}; }
  void write(formats::EncodedRows /*rows*/) override {}
  void finish() override {}
};

store::PartFiles part_files(const formats::OutputOptions& output, std::size_t part_count,
                            const formats::Schema& schema) {
  const std::string extension = output.extension_of_parts();
  const store::ParquetWrapper wrapper(extension.starts_with(".parquet") ? empty_parquet(schema)
                                                                        : "");
  return {output.path, extension, part_count, wrapper};
}

/// Labels a part at a time, with all threads and devices of its rank.
///
/// So that they do not wait for the disk, a part is saved while the next is labelled: it is known
/// to be saved only when the task after it has ended. An empty task does nothing but wait for that.
class PartWorker {
 public:
  PartWorker(const LabelRequest& request, const std::vector<Device>& devices,
             const JobContext& context)
      : request_(request), pool_(devices, context) {}

  std::string description() const { return pool_.description(); }

  Worker as_worker(std::string name) {
    return {std::move(name), description(), std::bind_front(&PartWorker::work, this)};
  }

 private:
  Bytes work(const Bytes& task, const JobContext& context) {
    if (task.empty()) {
      await_saving();
      return {};
    }
    try {
      return pack(label(unpack<PartTask>(task), context));
    } catch (const DeviceFault&) {
      await_saving();  // the job may go on, and no task will follow
      throw;
    }
  }

  PartAnswer label(const PartTask& task, const JobContext& context) {
    if (task.pass == Pass::kPlaces)
      return {to_findings(count_records(task.slice, request_, context))};
    if (!labeller_) {
      LabelRequest request = request_;
      request.packed_tags = task.packed_tags;
      labeller_.emplace(std::move(request), task.several_sources);
      tables_ = checksum_of_tables(request_);
    }
    const Labeller& labeller = *labeller_;
    PartRepeats repeats(request_, task.pass, task.part,
                        MemoryShares(request_, context.memory).each_of_the_rest);
    if (repeats.only_looks()) {
      NoWriter nowhere;
      label_part(labeller, task.slice, pool_, nowhere, context, &repeats);
      repeats.finish();
      return {to_findings({})};
    }
    if (!files_) files_ = part_files(request_.output, task.part_count, labeller.schema());
    store::PartFiles::Draft draft = files_->draft(task.part);
    const auto writer = formats::open_table_writer(
        {draft.path(), request_.output.format_of_parts(), request_.output.memory, /*syncs=*/false},
        labeller.schema());
    const LabelSummary summary =
        label_part(labeller, task.slice, pool_, *writer, context, &repeats);
    const system::TimedStep timed("write", system::Pace::kInOrder);
    writer->finish();
    PartAnswer answer{to_findings(summary, tables_), summary.streamed, summary.declined};
    await_saving();
    saving_ = std::async(std::launch::async, &store::PartFiles::save, *files_, std::move(draft),
                         answer.findings);
    return answer;
  }

  void await_saving() {
    if (saving_.valid()) saving_.get();
  }

  const LabelRequest& request_;
  DevicePool pool_;
  std::optional<Labeller> labeller_;
  std::uint64_t tables_ = 0;  ///< the checksum of those that the labeller has opened
  std::optional<store::PartFiles> files_;
  std::future<void> saving_;
};

/// Adds up the records and lines of parts, as they come to be known.
class PartPlaces {
 public:
  explicit PartPlaces(const PartPlan& plan) : slices_(plan.parts), sizes_(slices_.size()) {
    for (const formats::Slice& slice : slices_) is_placed_.push_back(slice.begin == 0);
  }

  bool is_counted(std::size_t part) const { return sizes_[part].has_value(); }

  void note(std::size_t part, const LabelSummary& summary) {
    sizes_[part] = {summary.records(), summary.lines};
    for (; part + 1 < slices_.size() && is_placed_[part] && !is_placed_[part + 1]; ++part) {
      const std::optional<formats::Preceding> size = sizes_[part];
      if (!size) return;
      const formats::Preceding before = slices_[part].preceding;
      slices_[part + 1].preceding = {before.records + size->records, before.lines + size->lines};
      is_placed_[part + 1] = true;
    }
  }

  /// Its slice, which knows what lies before it once the earlier parts of its file are counted.
  const formats::Slice& slice(std::size_t part) const { return slices_[part]; }

 private:
  std::vector<formats::Slice> slices_;
  std::vector<std::optional<formats::Preceding>> sizes_;
  std::vector<bool> is_placed_;
};

/// What is known of the parts of a job.
struct PartStates {
  const PartPlan& plan;
  store::PartRange range;
  const store::PartFiles& files;
  bool needs_places;
  const std::vector<formats::TagColumn>& packed_tags;
  PartPlaces places{plan};
  std::vector<LabelSummary> summaries = std::vector<LabelSummary>(range.size());

  /// A part that is numbered on from others needs those since the start of its file.
  std::size_t first_needed() const {
    std::size_t part = range.begin;
    while (needs_places && range.size() > 0 && plan.parts[part].begin > 0) --part;
    return part;
  }

  void enter(std::size_t part, LabelSummary summary) {
    if (needs_places) places.note(part, summary);
    if (part >= range.begin) summaries[part - range.begin] = std::move(summary);
  }

  LabelSummary summary() const { return add_up(plan, range, summaries, needs_places); }
};

using PartList = std::deque<std::size_t>;

/// Enters the parts that are complete, and gives the others of the range.
PartList resume_parts(PartStates& states, const Staleness& staleness, const JobContext& context) {
  PartList missing;
  std::map<std::string, std::size_t> stale;
  for (std::size_t part = states.first_needed(); part < states.range.end; ++part) {
    context.throw_if_stopped();
    const std::optional<store::Findings> findings = states.files.find(part);
    std::optional<PartSummary> summary = findings ? to_summary(*findings) : std::nullopt;
    std::optional<std::string> reason;
    if (findings && summary)
      reason = staleness.reason(states.plan.parts[part], *findings, summary->tables);
    if (summary && !reason && summary->verification.mismatches == 0) {
      states.enter(part, std::move(*summary));
    } else if (part >= states.range.begin) {
      missing.push_back(part);
      if (reason) ++stale[*reason];
    }
  }
  for (const auto& [reason, count] : stale)
    context.tell(Severity::kNote, "making " + system::counted(count, "part") + " again: " + reason);
  return missing;
}

/// Those whose records must be counted before the rows of later parts can be numbered. Where the
/// range is labelled `in_order`, each of its parts tells the next where it starts.
PartList parts_to_count(const PartStates& states, bool in_order) {
  PartList parts;
  if (!states.needs_places) return parts;
  const std::size_t end = in_order ? states.range.begin : states.range.end - 1;
  for (std::size_t part = states.first_needed(); part < end; ++part) {
    if (!states.places.is_counted(part) && states.plan.parts[part + 1].begin > 0)
      parts.push_back(part);
  }
  return parts;
}

/// One pass over some parts.
class PartSchedule final : public Schedule {
 public:
  PartSchedule(PartStates& states, PartList parts, Pass pass, const JobContext& context)
      : states_(states), pass_(pass), context_(context), waiting_(std::move(parts)) {
    for (const std::size_t part : waiting_) bytes_to_do_ += bytes_of(part);
    // A large file that cannot be cut would leave the other ranks idle at the end.
    std::ranges::stable_sort(waiting_, std::greater(), [&plan = states.plan](std::size_t part) {
      return plan.parts[part].is_whole_file() ? plan.parts[part].size() / plan.part_size : 0;
    });
  }

  bool finished() const override {
    return waiting_.empty() && under_way_.empty() && saving_.empty();
  }

  std::optional<Bytes> next_task(std::size_t member) override {
    if (waiting_.empty()) return saving_.contains(member) ? std::optional(Bytes()) : std::nullopt;
    const std::size_t part = waiting_.front();
    waiting_.pop_front();
    under_way_[member] = {part};
    return pack(PartTask{part, states_.plan.parts.size(), states_.plan.several_sources,
                         states_.places.slice(part), pass_, states_.packed_tags});
  }

  void on_answer(std::size_t member, const Bytes& bytes) override {
    if (!under_way_.contains(member)) {
      saving_.erase(member);
      return;
    }
    const auto answer = unpack<PartAnswer>(bytes);
    on_progress(member, 1, 0);
    const std::size_t part = under_way_.extract(member).mapped().part;
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    PartSummary summary = to_summary(answer.findings).value();
    if (pass_ == Pass::kPlaces) states_.places.note(part, summary);
    if (pass_ != Pass::kRows) return;
    summary.streamed = answer.streamed;
    summary.declined = answer.declined;
    states_.enter(part, std::move(summary));
    saving_[member] = part;
  }

  void on_loss(std::size_t member) override {
    if (const auto begun = under_way_.extract(member)) take_back(begun.mapped());
    const auto labelled = saving_.extract(member);
    if (labelled && !states_.files.find(labelled.mapped())) take_back({labelled.mapped(), 1});
  }

  void on_progress(std::size_t member, double share, double records) override {
    const auto found = under_way_.find(member);
    if (found == under_way_.end()) return;
    Begun& begun = found->second;
    share = std::max(share, begun.share);
    bytes_done_ += (share - std::exchange(begun.share, share)) * bytes_of(begun.part);
    context_.on_progress({bytes_done_ / std::max(bytes_to_do_, 1.0), records, "records"});
  }

 private:
  struct Begun {
    std::size_t part = 0;
    double share = 0;
  };

  double bytes_of(std::size_t part) const {
    return static_cast<double>(states_.plan.parts[part].size());
  }

  void take_back(const Begun& lost) {
    bytes_done_ -= lost.share * bytes_of(lost.part);
    waiting_.push_front(lost.part);
  }

  PartStates& states_;
  Pass pass_;
  const JobContext& context_;
  PartList waiting_;
  std::map<std::size_t, Begun> under_way_;     ///< by member
  std::map<std::size_t, std::size_t> saving_;  ///< by member, a part that may not be saved yet
  double bytes_to_do_ = 0;
  double bytes_done_ = 0;
};

}  // namespace

std::optional<LabelReport> label_into_folder(const LabelRequest& request,
                                             const std::vector<Device>& devices, Cluster& cluster,
                                             const JobContext& context) {
  const bool alone = cluster.size() == 1;
  PartWorker labeller(request, devices, context);
  const Worker worker = labeller.as_worker(
      process_name(host_name(), alone ? std::nullopt : std::optional(cluster.rank())));
  if (!cluster.leads()) {
    WorkerPool(cluster, {worker}, context).serve();
    return std::nullopt;
  }

  context.advance({});
  const Shard shard = request.shard.value_or(Shard{});
  const PartPlan plan = plan_parts(request);
  const store::PartRange range = plan.share_of(shard);
  const Labeller whole(request, plan.several_sources);
  const formats::Schema& schema = whole.schema();
  const store::PartFiles files = part_files(request.output, plan.parts.size(), schema);
  const store::FolderLock lock(files, identity_of(plan, request, schema, files.extension()), range,
                               context);

  PartStates states{plan, range, files, whole.columns().needs_places(), request.packed_tags};
  const PartList missing = resume_parts(states, Staleness(request, whole.columns()), context);
  if (missing.size() < range.size() || (lock.continues() && shard.is_whole())) {
    context.tell(Severity::kStatus, fmt::format("resumed {} of {} parts",
                                                range.size() - missing.size(), range.size()));
  }
  const std::uint64_t resumed_records = states.summary().records();

  WorkerPool worker_pool(cluster, {worker}, context);
  const auto run = [&](const PartList& parts, Pass pass) {
    PartSchedule schedule(states, parts, pass, context);
    worker_pool.run(schedule);
  };
  std::optional<RepeatPasses> passes;
  if (request.counts_rows() || request.unique_games) passes.emplace(request);
  if (const PartList uncounted =
          missing.empty() ? missing : parts_to_count(states, alone && !passes);
      !uncounted.empty()) {
    context.tell(Severity::kStatus, "counting the records of " +
                                        system::counted(uncounted.size(), "part") +
                                        ", to number the later ones");
    run(uncounted, Pass::kPlaces);
  }
  for (const Pass pass : {Pass::kGames, Pass::kPositions}) {
    if (!passes || missing.empty() ||
        !(pass == Pass::kGames ? request.unique_games : request.counts_rows()))
      continue;
    context.tell(Severity::kStatus, std::string("looking for repeated ") +
                                        (pass == Pass::kGames ? "games" : "positions") +
                                        " in all parts");
    PartList all(range.size());
    std::iota(all.begin(), all.end(), range.begin);
    run(all, pass);
    passes->settle(pass, plan.parts.size(), context);
  }
  run(missing, Pass::kRows);
  files.remove_drafts(range);  // those of a rank that fell silent
  if (!system::sync_folder(files.folder()))
    system::throw_system_error("cannot write " + files.folder());
  LabelReport report{states.summary(), alone ? labeller.description() : worker_pool.description(),
                     resumed_records, range.size(), plan.parts.size()};
  report.interpret(whole.columns());
  return report;
}

}  // namespace gridmate::jobs
