#pragma once

#include <string>
#include <vector>

#include "host/perft/tasks/split.hpp"

namespace gridmate::jobs {

/// Subtrees that have been handed out, and what those who counted them say.
struct Assignment {
  struct Opinion {
    std::size_t member = 0;
    bool on_cpu = false;
    std::string device;
    std::vector<Count> figures;
  };

  SubtreeRange subtrees;
  double work = 0;
  bool sampled = false;  ///< for --verify: it needs a second opinion
  std::vector<Opinion> opinions;

  bool was_counted_by(std::size_t member) const;
  bool is_disputed() const;

  /// Of three opinions, one that two share. Else the first.
  const Opinion& verdict() const;

  /// In a dispute, the devices that no other agrees with.
  std::vector<std::string> suspects() const;

  /// Where the opinions first differ, and what each device says there.
  Diagnostic describe_dispute(const Split& split, const PerftRequest& request) const;
};

}  // namespace gridmate::jobs
