#pragma once

#include <algorithm>
#include <list>
#include <optional>

#include "host/cluster/worker_pool.hpp"
#include "host/perft/tasks/assignment.hpp"
#include "host/perft/tasks/subtree_table.hpp"
#include "host/perft/tasks/task.hpp"
#include "host/perft/verifier.hpp"
#include "host/system/timings.hpp"

namespace gridmate::jobs {

/// How large tasks are. Work is in estimated nodes.
struct Pacing {
  double first_work = 2e7;      ///< a moment even for the reference
  double longest_seconds = 60;  ///< what tasks grow to as the job goes on; 0 keeps them as they are
};

/// A CPU cannot keep up with a GPU. It counts again some seconds of work at a time, and at most
/// every other task.
inline constexpr double kWorkForACpu = 1e10;
inline constexpr double kMostForACpu = 0.5;

/// A device is not asked to count again a long task of one that is this many times as fast.
inline constexpr double kMostSlowness = 8;

/// Tasks shrink towards the end, so that all finish together, down to this part of a fair share.
inline constexpr double kSmallestShare = 1.0 / 32;

/// A short job needs short tasks to spread well, and a long one gains from merging in long ones.
inline constexpr double kShareOfElapsedTime = 1.0 / 2;
inline constexpr double kShortestSeconds = 0.5;

inline bool is_short(const Assignment& assignment) {
  return assignment.work <= kWorkForACpu || assignment.subtrees.size() == 1;
}

inline void add_run(PerftTask& task, const Split::Tree& tree, std::span<const Subtree> subtrees) {
  const auto size = static_cast<double>(subtrees.size());
  PerftTask::Run run{.first = tree.position_of(subtrees[0].root),
                     .depth = tree.depth,
                     .work = size * tree.work_of_one(),
                     .work_of_a_root = static_cast<double>(tree.slices) * tree.work_of_one()};
  if (tree.is_cut() || tree.is_sliced())
    run.share_of_tree = size / static_cast<double>(tree.subtrees.size());
  for (const Subtree& subtree : tree.is_sliced() ? subtrees.first(1) : subtrees) {
    task.roots.push_back(subtree.root);
    task.paths.push_back(subtree.paths);
    ++run.size;
  }
  // Each slice walks the top of its tree again, so neighbours are joined.
  for (const Subtree& subtree : tree.is_sliced() ? subtrees : subtrees.first(0)) {
    if (run.slices > 0 && task.slices.back().last + 1 == subtree.slice.first) {
      task.slices.back().last = subtree.slice.last;
    } else {
      task.slices.push_back(subtree.slice);
      ++run.slices;
    }
  }
  task.runs.push_back(run);
}

/// Hands the subtrees of each batch to a worker pool, and has a sample of them counted twice.
class PerftSchedule : public Schedule {
 public:
  /// Progress is that of a batch, about ten times a second.
  PerftSchedule(WorkerPool& worker_pool, const PerftRequest& request, Pacing pacing,
                TallySaver& saver, JobContext context)
      : worker_pool_(worker_pool),
        request_(request),
        pacing_(pacing),
        saver_(saver),
        context_(std::move(context)),
        states_(worker_pool.member_list().size(), {Pace(pacing.first_work, request.merge)}) {}

  /// Returns when all that was open in the subtree table has been entered, and so have the
  /// `doubted` tallies of a checkpoint, which must be reserved. Each of those is counted again
  /// first.
  void count(const Split& split, SubtreeTable& subtree_table, std::vector<Tally> doubted = {}) {
    doubted_ = std::move(doubted);
    std::ranges::reverse(doubted_);
    split_ = &split;
    subtree_table_ = &subtree_table;
    worker_pool_.run(*this);
    on_tick();
  }

  const Verified& verified() const { return verified_; }

 private:
  struct WorkerState {
    Pace pace;
    std::optional<Assignment> assignment;
    double share_done = 0;
    double best_rate = 0;  ///< work a second; 0 until it is known
  };

  bool finished() const override { return subtree_table_->first_uncounted() == split_->size(); }

  std::optional<Bytes> next_task(std::size_t member) override {
    WorkerState& state = states_[member];
    state.share_done = 0;
    state.assignment = assignment_to_recount(member);
    if (!state.assignment) state.assignment = doubted_assignment();
    if (!state.assignment) state.assignment = new_assignment(member);
    if (!state.assignment) return std::nullopt;
    return task_for(*state.assignment, member);
  }

  void on_answer(std::size_t member, const Bytes& bytes) override {
    WorkerState& state = states_[member];
    Assignment assignment = std::exchange(state.assignment, std::nullopt).value_or(Assignment{});
    auto answer = unpack<PerftAnswer>(bytes);
    if (assignment.answers.empty() && pacing_.longest_seconds > 0)
      state.pace.learn(assignment.work, answer.seconds, wanted_seconds());
    if (!assignment.was_counted_by(member))
      state.best_rate = std::max(state.best_rate, assignment.work / answer.seconds);

    verified_ += answer.verified;
    for (const Diagnostic& mismatch : answer.mismatches) context_.fail_check(mismatch);
    if (!answer.mismatches.empty()) saver_.distrust(answer.device);
    assignment.answers.push_back({member, assignment.was_counted_by(member),
                                  std::move(answer.device), std::move(answer.figures)});
    if (needs_answer(assignment)) {
      to_recount_.push_back(std::move(assignment));
    } else {
      settle(assignment);
    }
  }

  void on_loss(std::size_t member) override {
    Assignment assignment =
        std::exchange(states_[member].assignment, std::nullopt).value_or(Assignment{});
    if (assignment.answers.empty()) {
      subtree_table_->give_back(assignment.subtrees);
    } else {
      to_recount_.push_back(std::move(assignment));
    }
  }

  void on_progress(std::size_t member, double share, double amount) override {
    WorkerState& state = states_[member];
    if (!state.assignment || state.assignment->first_count() != nullptr) return;
    state.share_done = share;
    unreported_nodes_ += amount;
  }

  void on_tick() override {
    double done = subtree_table_->counted_work();
    for (const WorkerState& state : states_)
      done += state.assignment ? state.share_done * state.assignment->work : 0;
    context_.on_progress({finished() ? 1 : done / subtree_table_->total_work(),
                          std::exchange(unreported_nodes_, 0), "nodes"});
  }

  std::optional<Assignment> new_assignment(std::size_t member) {
    // Where the whole job is one task for one worker, the reference is the only second answer.
    const bool sampled = request_.verify > 0 && pacing_.longest_seconds > 0 && recount_credit_ >= 1;
    double work = states_[member].pace.limit();
    if (const std::size_t working = worker_pool_.member_list().working(); working > 1) {
      const double to_share =
          std::max(subtree_table_->open_work() / 2, subtree_table_->total_work() * kSmallestShare);
      work = std::min(work, to_share / static_cast<double>(working));
    }
    const bool checked_by_cpu = request_.verify > 0 && !has_peer(member);
    if (sampled && checked_by_cpu) work = std::min(work, kWorkForACpu);
    const std::optional<SubtreeRange> range = subtree_table_->take(work);
    if (!range) return std::nullopt;
    const double share = std::min(request_.verify, checked_by_cpu ? kMostForACpu : 1);
    recount_credit_ += share - (sampled ? 1 : 0);
    return Assignment{.subtrees = *range, .work = split_->work(*range), .sampled = sampled};
  }

  std::optional<Assignment> doubted_assignment() {
    if (doubted_.empty()) return std::nullopt;
    Tally tally = std::move(doubted_.back());
    doubted_.pop_back();
    return Assignment{.subtrees = tally.subtrees,
                      .work = split_->work(tally.subtrees),
                      .sampled = true,
                      .answers = {{Assignment::kEarlierRun, false, std::move(tally.device),
                                   std::move(tally.figures)}},
                      .saved_at = std::move(tally.saved_at)};
  }

  std::optional<Assignment> assignment_to_recount(std::size_t member) {
    // Those who could have counted an assignment again may have gone since, or proved slow.
    std::erase_if(to_recount_, [&](const Assignment& assignment) {
      if (needs_answer(assignment)) return false;
      settle(assignment);
      return true;
    });
    const auto found = std::ranges::find_if(to_recount_, [&](const Assignment& assignment) {
      return can_recount(member, assignment) || !has_recounter(assignment);
    });
    if (found == to_recount_.end()) return std::nullopt;
    Assignment assignment = std::move(*found);
    to_recount_.erase(found);
    return assignment;
  }

  Bytes task_for(const Assignment& assignment, std::size_t member) const {
    PerftTask task{.on_cpu = assignment.was_counted_by(member)};
    const std::vector<Subtree> subtrees = split_->read(assignment.subtrees);
    for (const auto& [tree, range] : split_->runs(assignment.subtrees)) {
      add_run(task, *tree,
              std::span(subtrees).subspan(range.begin - assignment.subtrees.begin, range.size()));
      if (request_.verify > 0 && assignment.first_count() == nullptr)
        task.places.push_back(tree->item->place());
    }
    return pack(task);
  }

  bool keeps_up(std::size_t member, std::size_t with) const {
    const double rate = states_[member].best_rate;
    return rate == 0 || rate * kMostSlowness >= states_[with].best_rate;
  }

  bool has_peer(std::size_t member) const {
    for (std::size_t other = 0; other < states_.size(); ++other) {
      if (other != member && !worker_pool_.member_list().is_lost(other) && keeps_up(other, member))
        return true;
    }
    return false;
  }

  bool can_recount(std::size_t member, const Assignment& assignment) const {
    const Assignment::Answer* first = assignment.first_count();
    return !worker_pool_.member_list().is_lost(member) && !assignment.was_counted_by(member) &&
           (first == nullptr || is_short(assignment) || keeps_up(member, first->member));
  }

  bool has_recounter(const Assignment& assignment) const {
    for (std::size_t member = 0; member < states_.size(); ++member) {
      if (can_recount(member, assignment)) return true;
    }
    return false;
  }

  /// A third answer shows which of two devices is wrong. The CPU stands in for a missing device.
  bool needs_answer(const Assignment& assignment) const {
    const std::size_t wanted = assignment.is_disputed() ? 3 : assignment.sampled ? 2 : 1;
    return assignment.answers.size() < wanted &&
           (has_recounter(assignment) ||
            (is_short(assignment) && !assignment.answers.back().on_cpu));
  }

  void settle(const Assignment& assignment) {
    if (assignment.saved_at) {
      ++verified_.rechecked;
    } else if (assignment.answers.size() > 1) {
      verified_.recounted += assignment.subtrees.size();
    }
    if (assignment.is_disputed()) {
      ++verified_.mismatches;
      context_.fail_check(assignment.describe_dispute(*split_, request_));
      for (const Assignment::Answer& suspect : assignment.suspects())
        suspect.is_saved() ? saver_.disown(suspect.device) : saver_.distrust(suspect.device);
    }
    const Assignment::Answer& verdict = assignment.verdict();
    Tally tally{assignment.subtrees, verdict.device, verdict.figures,
                verdict.is_saved() ? assignment.saved_at : std::nullopt};
    saver_.save(tally);
    subtree_table_->enter(std::move(tally));
  }

  double wanted_seconds() const {
    return std::clamp(stopwatch_.seconds() * kShareOfElapsedTime, kShortestSeconds,
                      pacing_.longest_seconds);
  }

  WorkerPool& worker_pool_;
  const PerftRequest& request_;
  Pacing pacing_;
  TallySaver& saver_;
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
