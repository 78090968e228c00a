#pragma once

#include <chrono>
#include <list>
#include <optional>

#include "host/cluster/worker_pool.hpp"
#include "host/perft/tasks/assignment.hpp"
#include "host/perft/tasks/subtree_table.hpp"
#include "host/perft/verifier.hpp"
#include "host/system/timings.hpp"

namespace gridmate::jobs {

/// How large tasks are. Work is in estimated nodes.
struct Pacing {
  double first_work = 2e7;      ///< a moment even for the reference
  double longest_seconds = 60;  ///< what tasks grow to as the job goes on; 0 keeps them as they are
};

/// Hands the subtrees of each batch to a worker pool, and has a sample of them counted twice.
class PerftSchedule : public Schedule {
 public:
  struct Callbacks {
    using OfDevice = std::function<void(const std::string& device)>;

    std::function<void(Tally)> enter;
    OfDevice distrust = [](const std::string&) {};  ///< it has failed a check
    OfDevice disown = [](const std::string&) {};    ///< what it saved earlier has
  };

  /// Progress is that of a batch, about ten times a second.
  PerftSchedule(WorkerPool& worker_pool, const PerftRequest& request, Pacing pacing,
                Callbacks callbacks, JobContext context);

  /// Returns when all that was open in the subtree table has been entered, and so have the
  /// `doubted` tallies of a checkpoint, which must be reserved. Each of those is counted again
  /// first.
  void count(const Split& split, SubtreeTable& subtree_table, std::vector<Tally> doubted = {});

  const Verified& verified() const { return verified_; }

 private:
  struct WorkerState {
    Pace pace;
    std::optional<Assignment> assignment;
    double share_done = 0;
    double best_rate = 0;  ///< work a second; 0 until it is known
  };

  bool finished() const override;
  std::optional<Bytes> next_task(std::size_t member) override;
  void on_answer(std::size_t member, const Bytes& bytes) override;
  void on_loss(std::size_t member) override;
  void on_progress(std::size_t member, double share, double amount) override;
  void on_tick() override;

  std::optional<Assignment> new_assignment(std::size_t member);
  std::optional<Assignment> doubted_assignment();
  std::optional<Assignment> assignment_to_recount(std::size_t member);
  Bytes task_for(const Assignment& assignment, std::size_t member) const;
  bool keeps_up(std::size_t member, std::size_t with) const;
  bool has_peer(std::size_t member) const;
  bool can_recount(std::size_t member, const Assignment& assignment) const;
  bool has_recounter(const Assignment& assignment) const;
  bool needs_answer(const Assignment& assignment) const;
  void settle(const Assignment& assignment);
  double wanted_seconds() const;

  WorkerPool& worker_pool_;
  const PerftRequest& request_;
  Pacing pacing_;
  Callbacks callbacks_;
  JobContext context_;
  std::vector<WorkerState> states_;
  system::Stopwatch stopwatch_;
  const Split* split_ = nullptr;
  SubtreeTable* subtree_table_ = nullptr;
  std::vector<Tally> doubted_;  ///< the next is the last
  std::list<Assignment> to_recount_;
  double recount_credit_ = 1;  ///< a task is sampled when this reaches 1, so the first always is
  double unreported_nodes_ = 0;
  Verified verified_;
};

}  // namespace gridmate::jobs
