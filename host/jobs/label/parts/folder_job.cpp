#include "host/jobs/label/parts/folder_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "host/jobs/cluster/crew.hpp"
#include "host/jobs/cluster/stop.hpp"
#include "host/jobs/cluster/wire.hpp"
#include "host/jobs/label/parts/claim.hpp"
#include "host/jobs/label/parts/manifest.hpp"
#include "host/jobs/label/parts/part_files.hpp"
#include "host/jobs/label/parts/part_worker.hpp"

namespace gridmate::jobs {
namespace {

class PartSchedule final : public Schedule {
 public:
  PartSchedule(const PartPlan& plan, PartRange range, const PartFiles& files,
               const FolderListener& listener)
      : plan_(plan), range_(range), listener_(listener), summaries_(range.size()) {
    for (std::size_t part = range.begin; part < range.end; ++part) {
      throw_if_stopped();
      if (std::optional<Receipt> receipt = files.find(part)) {
        summaries_[part - range.begin] = std::move(receipt->summary);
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
    return pack(PartTask{part, plan_.parts.size(), plan_.several_sources, plan_.parts[part]});
  }

  void on_answer(std::size_t member, const Bytes& bytes) override {
    if (!under_way_.contains(member)) {
      saving_.erase(member);
      return;
    }
    auto answer = unpack<PartAnswer>(bytes);
    for (const std::string& warning : answer.warnings) listener_.warn(warning);
    on_progress(member, 1, 0);
    summaries_[under_way_.extract(member).mapped().part - range_.begin] = std::move(answer.summary);
    saving_.insert(member);
  }

  void on_loss(std::size_t member) override {
    saving_.erase(member);
    const Begun lost = under_way_.extract(member).mapped();
    bytes_done_ -= lost.share * bytes_of(lost.part);
    waiting_.push_front(lost.part);
  }

  void on_progress(std::size_t member, double share, double records) override {
    const auto found = under_way_.find(member);
    if (found == under_way_.end()) return;
    Begun& begun = found->second;
    share = std::max(share, begun.share);
    bytes_done_ += (share - std::exchange(begun.share, share)) * bytes_of(begun.part);
    listener_.on_advance(bytes_done_ / std::max(bytes_to_do_, 1.0), records);
  }

 private:
  struct Begun {
    std::size_t part = 0;
    double share = 0;
  };

  double bytes_of(std::size_t part) const { return static_cast<double>(plan_.parts[part].size()); }

  const PartPlan& plan_;
  PartRange range_;
  const FolderListener& listener_;
  std::vector<LabelSummary> summaries_;
  std::deque<std::size_t> waiting_;
  std::map<std::size_t, Begun> under_way_;  ///< by member
  std::set<std::size_t> saving_;            ///< the members whose last part may not be saved yet
  double bytes_to_do_ = 0;
  double bytes_done_ = 0;
};

}  // namespace

std::optional<FolderOutcome> label_into_folder(const FolderRequest& request,
                                               const std::vector<Device>& devices, Cluster& cluster,
                                               const FolderListener& listener) {
  const StopOnSignal stop_on_signal;
  const bool alone = cluster.size() == 1;
  PartWorker labeller(request, devices, cluster.leads() ? listener.warn : nullptr);
  const Worker worker =
      labeller.as_worker(host_name() + (alone ? "" : "/rank" + std::to_string(cluster.rank())));
  if (!cluster.leads()) {
    Crew(cluster, {worker}, nullptr).serve();
    return std::nullopt;
  }

  const PartPlan plan = plan_parts(request.inputs, request.part_size, request.output.path);
  const PartRange range = plan.share_of(request.shard);
  const PartFiles files(request.output, plan.parts.size());
  const formats::Schema schema = LabelJob(request.options, plan.several_sources).schema();
  const FolderClaim claim(files.folder(),
                          manifest_of(plan, request.options, schema, files.extension()), range,
                          listener.warn);
  PartSchedule schedule(plan, range, files, listener);
  if (schedule.complete() > 0 || (claim.continues() && request.shard.is_whole())) {
    listener.note(fmt::format("resumed {} of {} parts", schedule.complete(), range.size()));
  }
  const std::uint64_t resumed_records = schedule.summary().records();

  Crew crew(cluster, {worker}, listener.warn);
  crew.run(schedule);
  if (!sync_folder(files.folder())) formats::throw_system_error("cannot write " + files.folder());
  return FolderOutcome{schedule.summary(), resumed_records, range.size(), plan.parts.size(),
                       alone ? labeller.description() : crew.description()};
}

}  // namespace gridmate::jobs
