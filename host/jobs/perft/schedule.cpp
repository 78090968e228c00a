#include "host/jobs/perft/schedule.hpp"

#include <algorithm>

#include "host/jobs/perft/task.hpp"

namespace gridmate::jobs {
namespace {

/// A CPU cannot keep up with a GPU. It counts again some seconds of work at a time, and at most
/// every other task.
constexpr double kWorkForACpu = 1e10;
constexpr double kMostForACpu = 0.5;

/// A device is not asked to count again a long task of one that is this many times as fast.
constexpr double kMostSlowness = 8;

/// Tasks shrink towards the end, so that all finish together, down to this part of a fair share.
constexpr double kSmallestShare = 1.0 / 64;

/// A short job needs short tasks to spread well, and a long one gains from merging in long ones.
constexpr double kShareOfElapsedTime = 1.0 / 2;
constexpr double kShortestSeconds = 0.5;

bool is_short(const Claim& claim) {
  return claim.work <= kWorkForACpu || claim.subtrees.size() == 1;
}

}  // namespace

PerftSchedule::PerftSchedule(Crew& crew, const PerftRequest& request, Pacing pacing,
                             Listener listener)
    : crew_(crew),
      request_(request),
      pacing_(pacing),
      listener_(std::move(listener)),
      seats_(crew.members().size(), {Pace(pacing.first_work, request.merge)}),
      working_members_(seats_.size()) {}

void PerftSchedule::count(const Split& split, Ledger& ledger) {
  split_ = &split;
  ledger_ = &ledger;
  crew_.run(*this);
  on_tick();
}

bool PerftSchedule::finished() const { return ledger_->first_uncounted() == split_->size(); }

std::optional<Bytes> PerftSchedule::next_task(std::size_t member) {
  Seat& seat = seats_[member];
  seat.share_done = 0;
  seat.claim = claim_to_recount(member);
  if (!seat.claim) seat.claim = new_claim(member);
  if (!seat.claim) return std::nullopt;
  return task_for(*seat.claim, member);
}

std::optional<Claim> PerftSchedule::new_claim(std::size_t member) {
  // Where the whole job is one task for one worker, the reference is the only second opinion.
  const bool sampled = request_.verify > 0 && pacing_.longest_seconds > 0 && recount_credit_ >= 1;
  double work = seats_[member].pace.limit();
  if (working_members_ > 1) {
    const double to_share =
        std::max(ledger_->open_work() / 2, ledger_->total_work() * kSmallestShare);
    work = std::min(work, to_share / static_cast<double>(working_members_));
  }
  const bool checked_by_cpu = request_.verify > 0 && !has_peer(member);
  if (sampled && checked_by_cpu) work = std::min(work, kWorkForACpu);
  const std::optional<SubtreeRange> range = ledger_->take(work);
  if (!range) return std::nullopt;
  const double share = std::min(request_.verify, checked_by_cpu ? kMostForACpu : 1);
  recount_credit_ += share - (sampled ? 1 : 0);
  return Claim{.subtrees = *range, .work = split_->work(*range), .sampled = sampled};
}

std::optional<Claim> PerftSchedule::claim_to_recount(std::size_t member) {
  // Those who could have counted a claim again may have gone since, or proved slow.
  std::erase_if(to_recount_, [&](const Claim& claim) {
    if (needs_opinion(claim)) return false;
    settle(claim);
    return true;
  });
  const auto found = std::ranges::find_if(to_recount_, [&](const Claim& claim) {
    return can_recount(member, claim) || !has_recounter(claim);
  });
  if (found == to_recount_.end()) return std::nullopt;
  Claim claim = std::move(*found);
  to_recount_.erase(found);
  return claim;
}

Bytes PerftSchedule::task_for(const Claim& claim, std::size_t member) const {
  const auto [roots, paths] = split_->forest(claim.subtrees);
  PerftTask task{.roots{roots.begin(), roots.end()},
                 .paths{paths.begin(), paths.end()},
                 .on_cpu = claim.was_counted_by(member)};
  for (const auto& [tree, range] : split_->runs(claim.subtrees)) {
    const double share =
        static_cast<double>(range.size()) / static_cast<double>(tree->subtrees.size());
    task.runs.push_back({tree->position_of(split_->forest(range).roots[0]), tree->depth,
                         range.size(), tree->is_cut() ? share : 0});
    if (request_.verify > 0 && claim.opinions.empty()) task.places.push_back(tree->item->place());
  }
  return pack(task);
}

void PerftSchedule::on_answer(std::size_t member, const Bytes& bytes) {
  Seat& seat = seats_[member];
  Claim claim = std::exchange(seat.claim, std::nullopt).value_or(Claim{});
  auto answer = unpack<PerftAnswer>(bytes);
  if (claim.opinions.empty() && pacing_.longest_seconds > 0)
    seat.pace.learn(claim.work, answer.seconds, wanted_seconds());
  if (!claim.was_counted_by(member))
    seat.best_rate = std::max(seat.best_rate, claim.work / answer.seconds);

  verified_ += answer.verified;
  for (const std::string& mismatch : answer.mismatches) listener_.on_mismatch(mismatch);
  if (!answer.mismatches.empty()) listener_.on_suspect(answer.device);
  claim.opinions.push_back(
      {member, claim.was_counted_by(member), std::move(answer.device), std::move(answer.figures)});
  if (needs_opinion(claim)) {
    to_recount_.push_back(std::move(claim));
  } else {
    settle(claim);
  }
}

bool PerftSchedule::keeps_up(std::size_t member, std::size_t with) const {
  const double rate = seats_[member].best_rate;
  return rate == 0 || rate * kMostSlowness >= seats_[with].best_rate;
}

bool PerftSchedule::has_peer(std::size_t member) const {
  for (std::size_t other = 0; other < seats_.size(); ++other) {
    if (other != member && !crew_.members()[other].lost && keeps_up(other, member)) return true;
  }
  return false;
}

bool PerftSchedule::can_recount(std::size_t member, const Claim& claim) const {
  return !crew_.members()[member].lost && !claim.was_counted_by(member) &&
         (is_short(claim) || keeps_up(member, claim.opinions[0].member));
}

bool PerftSchedule::has_recounter(const Claim& claim) const {
  for (std::size_t member = 0; member < seats_.size(); ++member) {
    if (can_recount(member, claim)) return true;
  }
  return false;
}

/// A third opinion shows which of two devices is wrong. The CPU stands in for a missing device.
bool PerftSchedule::needs_opinion(const Claim& claim) const {
  const std::size_t wanted = claim.is_disputed() ? 3 : claim.sampled ? 2 : 1;
  return claim.opinions.size() < wanted &&
         (has_recounter(claim) || (is_short(claim) && !claim.opinions.back().on_cpu));
}

void PerftSchedule::settle(const Claim& claim) {
  if (claim.opinions.size() > 1) verified_.recounted += claim.subtrees.size();
  if (claim.is_disputed()) {
    ++verified_.mismatches;
    listener_.on_mismatch(claim.describe_dispute(*split_, request_));
    for (const std::string& device : claim.suspects()) listener_.on_suspect(device);
  }
  const Claim::Opinion& verdict = claim.verdict();
  listener_.on_tally({claim.subtrees, verdict.device, verdict.figures});
}

void PerftSchedule::on_loss(std::size_t member) {
  --working_members_;
  Claim claim = std::exchange(seats_[member].claim, std::nullopt).value_or(Claim{});
  if (claim.opinions.empty()) {
    ledger_->give_back(claim.subtrees);
  } else {
    to_recount_.push_back(std::move(claim));
  }
}

void PerftSchedule::on_progress(std::size_t member, double share, double amount) {
  Seat& seat = seats_[member];
  if (!seat.claim || !seat.claim->opinions.empty()) return;
  seat.share_done = share;
  unreported_nodes_ += amount;
}

void PerftSchedule::on_tick() {
  double done = ledger_->counted_work();
  for (const Seat& seat : seats_) done += seat.claim ? seat.share_done * seat.claim->work : 0;
  listener_.on_progress(finished() ? 1 : done / ledger_->total_work(),
                        std::exchange(unreported_nodes_, 0));
}

double PerftSchedule::wanted_seconds() const {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  return std::clamp(elapsed.count() * kShareOfElapsedTime, kShortestSeconds,
                    pacing_.longest_seconds);
}

}  // namespace gridmate::jobs
