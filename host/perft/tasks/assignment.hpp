#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/perft/tasks/split.hpp"

namespace gridmate::jobs {

/// Subtrees that have been handed out, and what those who counted them say.
struct Assignment {
  /// The member behind an opinion from a checkpoint.
  static constexpr std::size_t kEarlierRun = SIZE_MAX;

  struct Opinion {
    std::size_t member = 0;
    bool on_cpu = false;
    std::string device;
    std::vector<Count> figures;

    bool is_saved() const { return member == kEarlierRun; }
  };

  SubtreeRange subtrees;
  double work = 0;
  bool sampled = false;  ///< for --verify: it needs a second opinion
  std::vector<Opinion> opinions;
  std::optional<Place> saved_at{};  ///< the entry of a checkpoint that is the first opinion

  /// Null until a member of this run has counted it.
  const Opinion* first_count() const;

  bool was_counted_by(std::size_t member) const;
  bool is_disputed() const;

  /// Of three opinions, one that two share. Else the first of this run.
  const Opinion& verdict() const;

  /// In a dispute, the opinions that no other agrees with.
  std::vector<Opinion> suspects() const;

  /// Where the opinions first differ, and what each device says there.
  Diagnostic describe_dispute(const Split& split, const PerftRequest& request) const;
};

}  // namespace gridmate::jobs
