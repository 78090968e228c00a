#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/perft/tasks/split.hpp"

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
  const Answer* first_count() const;

  bool was_counted_by(std::size_t member) const;
  bool is_disputed() const;

  /// Of three answers, one that two share. Else the first of this run.
  const Answer& verdict() const;

  /// In a dispute, the answers that no other agrees with.
  std::vector<Answer> suspects() const;

  /// Where the answers first differ, and what each device says there.
  Diagnostic describe_dispute(const Split& split, const PerftRequest& request) const;
};

}  // namespace gridmate::jobs
