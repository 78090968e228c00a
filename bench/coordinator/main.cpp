// usage: mpirun -n RANKS gridmate_coordinator_bench WORKERS_A_RANK [CHECKPOINT_FOLDER]
// The tasks a second that the lead of a perft job hands out and books, when workers answer at once.

#include <fmt/format.h>

#include <chrono>
#include <exception>
#include <span>

#include "host/perft/tasks/checkpoint.hpp"
#include "host/perft/tasks/schedule.hpp"
#include "host/perft/tasks/task.hpp"

namespace gridmate::jobs {
namespace {

constexpr int kDepth = 8;  ///< 822,518 subtrees
constexpr int kSubtreesInATask = 8;

const JobContext kPrinting{.on_diagnostic = [](Severity /*severity*/, const Diagnostic& told) {
  fmt::print(stderr, "{}\n", told.text());
}};

Bytes answer_at_once(const Bytes& task, const JobContext& /*context*/) {
  return pack(PerftAnswer{.figures = std::vector<Count>(unpack<PerftTask>(task).runs.size(), 1),
                          .device = "node/rank/gpu"});
}

void lead(WorkerPool& worker_pool, const char* folder) {
  const PerftRequest request;
  std::vector<PerftCase> cases{{.trees = {{kStartPosition, kDepth}}}};
  const Split split(cases, {.cut = true});
  std::size_t tasks = 0;
  SubtreeTable subtree_table(split, request, [&](const Tally& /*tally*/) { ++tasks; });
  std::optional<Checkpoint> checkpoint;
  if (folder != nullptr)
    checkpoint.emplace(folder, store::Identity{}, kPrinting).begin_batch(split);

  TallySaver nobody;
  JobContext ticking = kPrinting;
  ticking.on_progress = [&](const Progress& /*progress*/) {
    if (checkpoint) checkpoint->sync_now_and_then();
  };
  const Pacing fixed{.first_work = split.work({0, kSubtreesInATask}), .longest_seconds = 0};
  const auto start = std::chrono::steady_clock::now();
  PerftSchedule(worker_pool, request, fixed, checkpoint ? *checkpoint : nobody, ticking)
      .count(split, subtree_table);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  fmt::print("{} workers: {} tasks in {:.2f} s, {:.0f} a second\n",
             worker_pool.member_list().size(), tasks, time.count(),
             static_cast<double>(tasks) / time.count());
}

bool run(std::span<char*> arguments) {
  if (arguments.size() < 2) throw Error("give the number of workers a rank");
  Cluster cluster;
  cluster.join({"coordinator"}, kPrinting);
  // Among several ranks the lead has no workers, so that every task crosses MPI.
  const int workers = cluster.leads() && cluster.size() > 1 ? 0 : std::stoi(arguments[1]);
  WorkerPool worker_pool(cluster, std::vector<Worker>(workers, {.work = answer_at_once}),
                         kPrinting);
  if (cluster.leads()) {
    lead(worker_pool, arguments.size() > 2 ? arguments[2] : nullptr);
  } else {
    worker_pool.serve();
  }
  return cluster.leave("");
}

}  // namespace
}  // namespace gridmate::jobs

int main(int argc, char** argv) try {
  return gridmate::jobs::run({argv, argv + argc}) ? 0 : 2;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
