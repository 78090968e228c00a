#include "host/perft/tasks/task.hpp"

#include <optional>

#include "host/cluster/device_pool.hpp"
#include "host/perft/case.hpp"
#include "host/perft/tree_counter.hpp"
#include "host/system/timings.hpp"

namespace gridmate::jobs {
namespace {

/// The runs of a task, and what was found in them.
class Runs {
 public:
  explicit Runs(const PerftTask& task) : task_(task) {
    std::size_t root = 0;
    std::size_t slice = 0;
    for (const PerftTask::Run& run : task.runs) {
      sums_.push_back({run.first, run.depth});
      parts_.push_back({{std::span(task.roots).subspan(root, run.size),
                         std::span(task.paths).subspan(root, run.size)},
                        std::span(task.slices).subspan(slice, run.slices)});
      root += run.size;
      slice += run.slices;
    }
  }

  /// Runs of one subtree go to the engine together, since that is what fills a GPU.
  void count(PerftEngine& engine, const PerftRequest& request, const JobContext& context) {
    std::vector<PerftTree*> single;
    double single_work = 0;
    double total = 0;
    bool related = true;
    for (std::size_t run = 0; run < sums_.size(); ++run) {
      total += work(run);
      if (!is_single(run)) continue;
      single.push_back(&sums_[run]);
      single_work += work(run);
      related = related && task_.runs[run].share_of_tree > 0;
    }
    double done = 0;
    const auto next_part = [&](double part) -> PerftProgress {
      return [&context, total, part, before = std::exchange(done, done + part)](double share,
                                                                                double nodes) {
        context.advance({(before + share * part) / total, nodes});
      };
    };

    count_trees(engine, request, single, next_part(single_work), related);
    for (std::size_t run = 0; run < sums_.size(); ++run) {
      PerftTree& sum = sums_[run];
      if (is_single(run)) {
        sum.counts = saturating_product(sum.counts, parts_[run].forest.paths[0]);
      } else {
        count_part(engine, request, parts_[run], sum, next_part(work(run)));
      }
    }
  }

  void verify(PerftVerifier& verifier, PerftEngine& engine) const {
    std::vector<PerftVerifier::Group> groups;
    for (std::size_t i = 0; const PerftTask::Run& run : task_.runs) {
      groups.push_back(
          {task_.places[i], sums_[i], parts_[i], run.share_of_tree, run.work_of_a_root});
      ++i;
    }
    verifier.verify(groups, engine);
  }

  std::vector<Count> figures(const PerftRequest& request) const {
    std::vector<Count> figures;
    for (const PerftTree& sum : sums_) append_figures(request, sum, figures);
    return figures;
  }

 private:
  bool is_single(std::size_t run) const {
    return task_.runs[run].size == 1 && task_.runs[run].slices == 0;
  }

  double work(std::size_t run) const { return task_.runs[run].work; }

  const PerftTask& task_;
  std::vector<PerftTree> sums_;
  std::vector<TreePart> parts_;
};

class PerftWorker {
 public:
  PerftWorker(const Device& device, const Device& cpu, PerftRequest request)
      : name_(device.name),
        cpu_name_(cpu.name),
        device_(device),
        cpu_(cpu),
        request_(std::move(request)) {}

  PerftAnswer answer(const PerftTask& task, const JobContext& context) {
    const system::TimedStep timed("count", system::Pace::kInParallel);
    PerftEngine& engine = (task.on_cpu ? cpu_ : device_).counter();
    const system::Stopwatch stopwatch;
    Runs runs(task);
    runs.count(engine, request_, context);
    PerftAnswer answer{runs.figures(request_), task.on_cpu ? cpu_name_ : name_,
                       stopwatch.seconds()};
    if (task.places.empty()) return answer;

    if (!verifier_) {
      const auto keep = [this](Severity /*failed*/, Diagnostic mismatch) {
        mismatch.cause += " (counted by " + name_ + ")";
        mismatches_.push_back(std::move(mismatch));
      };
      verifier_.emplace(request_, JobContext{.stop = context.stop, .on_diagnostic = keep});
    }
    runs.verify(*verifier_, engine);
    answer.verified = verifier_->take_verified();
    answer.mismatches = std::exchange(mismatches_, {});
    return answer;
  }

 private:
  std::string name_;
  std::string cpu_name_;
  Engines device_;
  Engines cpu_;
  PerftRequest request_;
  std::optional<PerftVerifier> verifier_;
  Diagnostics mismatches_;
};

}  // namespace

std::vector<Worker> perft_workers(const std::vector<Device>& devices, const PerftRequest& request) {
  // The GPUs of a process may all turn to the CPU at once.
  Device cpu =
      choose_devices({.kind = BackendKind::kCpu, .placement = request.backend.placement}).front();
  cpu.memory = std::min(cpu.memory / devices.size(), host_memory_budget(request.backend));

  std::vector<Worker> workers;
  for (const Device& device : devices) {
    const auto worker = std::make_shared<PerftWorker>(device, cpu, request);
    workers.push_back(
        {device.name, device.description(), [worker](const Bytes& task, const JobContext& context) {
           return pack(worker->answer(unpack<PerftTask>(task), context));
         }});
  }
  return workers;
}

}  // namespace gridmate::jobs
