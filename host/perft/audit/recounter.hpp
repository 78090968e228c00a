#pragma once

#include "host/perft/tasks/schedule.hpp"

namespace gridmate::jobs {

/// The devices of an audit. They are chosen when there first is work for them.
class Recounter {
 public:
  Recounter(const PerftRequest& request, JobContext context)
      : request_(request), context_(std::move(context)) {}

  /// See PerftSchedule::count().
  void count(const Split& split, Ledger& ledger, std::vector<Tally> doubted = {});

  /// Empty until it has counted.
  std::string description() const { return crew_ ? crew_->description() : ""; }

 private:
  const PerftRequest& request_;
  JobContext context_;
  Cluster alone_;
  std::optional<Crew> crew_;
  std::optional<PerftSchedule> schedule_;
  Ledger* ledger_ = nullptr;
};

}  // namespace gridmate::jobs
