#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "host/formats/table.hpp"
#include "host/perft/case.hpp"
#include "host/perft/tasks/split.hpp"
#include "host/perft/verifier.hpp"

namespace gridmate::jobs {

/// Subtrees that have been handed out, and what those who counted them say.
struct Assignment {
  /// The member behind an answer from a checkpoint.
  static constexpr std::size_t kEarlierRun = SIZE_MAX;

  struct Answer {
    std::size_t member = 0;
    bool on_cpu = false;
    std::string device;
    std::vector<Count> figures;

    bool is_saved() const { return member == kEarlierRun; }
  };

  SubtreeRange subtrees;
  double work = 0;
  bool sampled = false;  ///< for --verify: it needs a second answer
  std::vector<Answer> answers;
  std::optional<Place> saved_at{};  ///< the entry of a checkpoint that is the first answer

  /// Null until a member of this run has counted it.
  const Answer* first_count() const {
    const auto found = std::ranges::find_if_not(answers, &Answer::is_saved);
    return found == answers.end() ? nullptr : &*found;
  }

  bool was_counted_by(std::size_t member) const {
    return std::ranges::count(answers, member, &Answer::member) > 0;
  }

  bool is_disputed() const {
    return answers.size() > 1 && answers[0].figures != answers[1].figures;
  }

  /// Of three answers, one that two share. Else the first of this run.
  const Answer& verdict() const {
    for (const Answer& answer : answers) {
      if (std::ranges::count(answers, answer.figures, &Answer::figures) > 1) return answer;
    }
    return *first_count();
  }

  /// In a dispute, the answers that no other agrees with.
  std::vector<Answer> suspects() const {
    std::vector<Answer> alone;
    for (const Answer& answer : answers) {
      if (std::ranges::count(answers, answer.figures, &Answer::figures) == 1)
        alone.push_back(answer);
    }
    return alone;
  }

  /// Where the answers first differ, and what each device says there.
  Diagnostic describe_dispute(const Split& split, const PerftRequest& request) const {
    const std::vector<Count>& first = answers[0].figures;
    const std::size_t at = std::ranges::mismatch(first, answers[1].figures).in1 - first.begin();
    const std::size_t figure = at % figures_asked(request);
    const auto [tree, range] = split.runs(subtrees)[at / figures_asked(request)];
    const Position root = tree->position_of(split.at(range.begin).root);
    std::string text(figure < statistics_asked(request) ? kStatisticNames[figure] : "unique");
    for (const Answer& answer : answers) {
      text += fmt::format("{} {} {} {}", &answer == answers.data() ? " is" : ",",
                          formats::to_decimal(answer.figures[at]),
                          answer.is_saved() ? "as saved by" : "on", answer.device);
    }
    return mismatch_at(saved_at.value_or(tree->item->place()), root, tree->depth,
                       {range.size(), tree->is_sliced()}, text);
  }
};

/// Finds how much work one worker should be given at a time, from how long its tasks take.
class Pace {
 public:
  /// `merging`: a task of twice the subtrees may take much less than twice the time.
  Pace(double first_work, bool merging) : limit_(first_work), merging_(merging) {}

  double limit() const { return limit_; }

  void learn(double work, double seconds, double wanted_seconds) {
    least_seconds_ = std::min(least_seconds_, seconds);
    if (merging_) wanted_seconds = std::max(wanted_seconds, kTimesTheLeast * least_seconds_);
    const double factor = mostly_shared(work, seconds)
                              ? kStep
                              : std::clamp(wanted_seconds / seconds, 1 / kStep, kStep);
    // A quick task may have been small for want of work.
    limit_ = seconds < wanted_seconds ? std::max(limit_, work * factor) : work * factor;
    last_work_ = work;
    last_seconds_ = seconds;
  }

 private:
  static constexpr double kStep = 4;

  /// The quickest task did little but walk the top of its tree, which every slice has to.
  static constexpr double kTimesTheLeast = 24;

  /// In a deep tree of few positions, each subtree reaches most of them. A task then takes long
  /// however small it is, and small tasks would repeat that work without end.
  bool mostly_shared(double work, double seconds) const {
    if (!merging_) return false;
    if (last_work_ == 0) return true;  // only a task of another size can tell
    const double doublings = std::log2(work / last_work_);
    return std::abs(doublings) >= 1 && std::log2(seconds / last_seconds_) / doublings < 0.5;
  }

  double limit_;
  bool merging_;
  double least_seconds_ = HUGE_VAL;
  double last_work_ = 0;
  double last_seconds_ = 0;
};

}  // namespace gridmate::jobs
