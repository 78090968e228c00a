#include "host/label/parts/folder_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "host/cluster/crew.hpp"
#include "host/cluster/wire.hpp"
#include "host/label/parts/labelling.hpp"
#include "host/label/parts/manifest.hpp"
#include "host/label/parts/part_worker.hpp"
#include "host/label/parts/receipt.hpp"
#include "host/store/folder_lock.hpp"
#include "host/store/part_files.hpp"

namespace gridmate::jobs {
namespace {

class PartSchedule final : public Schedule {
 public:
  /// A survey takes in all parts, also those that are complete.
  PartSchedule(const PartPlan& plan, store::PartRange range, const store::PartFiles& files,
               Pass pass, const JobContext& context)
      : plan_(plan),
        range_(range),
        files_(files),
        pass_(pass),
        context_(context),
        summaries_(range.size()) {
    for (std::size_t part = range.begin; part < range.end; ++part) {
      context.throw_if_stopped();
      const std::optional<store::Findings> findings =
          pass == Pass::kRows ? files.find(part) : std::nullopt;
      std::optional<LabelSummary> summary = findings ? to_summary(*findings) : std::nullopt;
      if (summary && summary->verification.mismatches == 0) {
        summaries_[part - range.begin] = std::move(*summary);
      } else {
        waiting_.push_back(part);
        bytes_to_do_ += bytes_of(part);
      }
    }
    // A large file that cannot be cut would leave the other ranks idle at the end.
    std::ranges::stable_sort(waiting_, std::greater(), [&](std::size_t part) {
      return plan.parts[part].is_whole_file() ? plan.parts[part].size() / plan.part_size : 0;
    });
  }

  std::size_t complete() const { return range_.size() - waiting_.size() - under_way_.size(); }
  LabelSummary summary() const { return add_up(plan_, range_, summaries_); }

  bool finished() const override { return complete() == range_.size() && saving_.empty(); }

  std::optional<Bytes> next_task(std::size_t member) override {
    if (waiting_.empty()) return saving_.contains(member) ? std::optional(Bytes()) : std::nullopt;
    const std::size_t part = waiting_.front();
    waiting_.pop_front();
    under_way_[member] = {part};
    return pack(
        PartTask{part, plan_.parts.size(), plan_.several_sources, plan_.parts[part], pass_});
  }

  void on_answer(std::size_t member, const Bytes& bytes) override {
    if (!under_way_.contains(member)) {
      saving_.erase(member);
      return;
    }
    const auto answer = unpack<PartAnswer>(bytes);
    on_progress(member, 1, 0);
    const std::size_t part = under_way_.extract(member).mapped().part;
    LabelSummary& summary = summaries_[part - range_.begin];
    summary = to_summary(answer.findings).value();  // NOLINT(bugprone-unchecked-optional-access)
    summary.streamed = answer.streamed;
    summary.declined = answer.declined;
    if (pass_ == Pass::kRows) saving_[member] = part;
  }

  void on_loss(std::size_t member) override {
    if (const auto begun = under_way_.extract(member)) take_back(begun.mapped());
    const auto labelled = saving_.extract(member);
    if (labelled && !files_.find(labelled.mapped())) take_back({labelled.mapped(), 1});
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

  double bytes_of(std::size_t part) const { return static_cast<double>(plan_.parts[part].size()); }

  void take_back(const Begun& lost) {
    bytes_done_ -= lost.share * bytes_of(lost.part);
    waiting_.push_front(lost.part);
  }

  const PartPlan& plan_;
  store::PartRange range_;
  const store::PartFiles& files_;
  Pass pass_;
  const JobContext& context_;
  std::vector<LabelSummary> summaries_;
  std::deque<std::size_t> waiting_;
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
  const Worker worker =
      labeller.as_worker(host_name() + (alone ? "" : "/rank" + std::to_string(cluster.rank())));
  if (!cluster.leads()) {
    Crew(cluster, {worker}, context).serve();
    return std::nullopt;
  }

  context.advance({});
  const Shard shard = request.shard.value_or(Shard{});
  const PartPlan plan = plan_parts(request);
  const store::PartRange range = plan.share_of(shard);
  const formats::Schema schema = Labeller(request, plan.several_sources).schema();
  const store::PartFiles files = part_files(request.output, plan.parts.size(), schema);
  const store::FolderLock lock(files, identity_of(plan, request, schema, files.extension()), range,
                               context);

  PartSchedule schedule(plan, range, files, Pass::kRows, context);
  if (schedule.complete() > 0 || (lock.continues() && shard.is_whole())) {
    context.tell(Severity::kStatus,
                 fmt::format("resumed {} of {} parts", schedule.complete(), range.size()));
  }
  const std::uint64_t resumed_records = schedule.summary().records();

  Crew crew(cluster, {worker}, context);
  std::optional<Survey> survey;
  if (request.unique || request.unique_games) survey.emplace(request);
  for (const Pass pass : {Pass::kGames, Pass::kPositions}) {
    if (!survey || schedule.finished() ||
        !(pass == Pass::kGames ? request.unique_games : request.unique))
      continue;
    context.tell(Severity::kStatus, std::string("looking for repeated ") +
                                        (pass == Pass::kGames ? "games" : "positions") +
                                        " in all parts");
    PartSchedule looking(plan, range, files, pass, context);
    crew.run(looking);
    survey->settle(pass, plan.parts.size(), context);
  }
  crew.run(schedule);
  files.remove_drafts(range);  // those of a rank that fell silent
  if (!system::sync_folder(files.folder()))
    system::throw_system_error("cannot write " + files.folder());
  return LabelReport{schedule.summary(), alone ? labeller.description() : crew.description(),
                     resumed_records, range.size(), plan.parts.size()};
}

}  // namespace gridmate::jobs
