#pragma once

#include <chrono>
#include <list>
#include <optional>

#include "host/jobs/cluster/crew.hpp"
#include "host/jobs/perft/claim.hpp"
#include "host/jobs/perft/ledger.hpp"
#include "host/jobs/perft/pace.hpp"
#include "host/jobs/perft/verifier.hpp"

namespace gridmate::jobs {

/// How large tasks are. Work is in estimated nodes.
struct Pacing {
  double first_work = 2e7;      ///< a moment even for the reference
  double longest_seconds = 60;  ///< what tasks grow to as the job goes on; 0 keeps them as they are
};

/// Hands the subtrees of each batch to a crew, and has a sample of them counted twice.
class PerftSchedule : public Schedule {
 public:
  struct Listener {
    std::function<void(Tally)> on_tally;
    MessageSink on_mismatch;
    MessageSink on_suspect;     ///< the name of a device that has failed a check
    PerftProgress on_progress;  ///< about ten times a second
  };

  PerftSchedule(Crew& crew, const PerftRequest& request, Pacing pacing, Listener listener);

  /// Returns when the listener has entered all that was open in the ledger.
  void count(const Split& split, Ledger& ledger);

  const Verified& verified() const { return verified_; }

 private:
  struct Seat {
    Pace pace;
    std::optional<Claim> claim;
    double share_done = 0;
    double best_rate = 0;  ///< work a second; 0 until it is known
  };

  bool finished() const override;
  std::optional<Bytes> next_task(std::size_t member) override;
  void on_answer(std::size_t member, const Bytes& bytes) override;
  void on_loss(std::size_t member) override;
  void on_progress(std::size_t member, double share, double amount) override;
  void on_tick() override;

  std::optional<Claim> new_claim(std::size_t member);
  std::optional<Claim> claim_to_recount(std::size_t member);
  Bytes task_for(const Claim& claim, std::size_t member) const;
  bool keeps_up(std::size_t member, std::size_t with) const;
  bool has_peer(std::size_t member) const;
  bool can_recount(std::size_t member, const Claim& claim) const;
  bool has_recounter(const Claim& claim) const;
  bool needs_opinion(const Claim& claim) const;
  void settle(const Claim& claim);
  double wanted_seconds() const;

  Crew& crew_;
  const PerftRequest& request_;
  Pacing pacing_;
  Listener listener_;
  std::vector<Seat> seats_;
  std::size_t working_members_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Split* split_ = nullptr;
  Ledger* ledger_ = nullptr;
  std::list<Claim> to_recount_;
  double recount_credit_ = 1;  ///< a task is sampled when this reaches 1, so the first always is
  double unreported_nodes_ = 0;
  Verified verified_;
};

}  // namespace gridmate::jobs
