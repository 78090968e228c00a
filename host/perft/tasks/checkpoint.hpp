#pragma once

// The saved work of a perft job. docs/cluster.md describes the format.

#include <chrono>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "host/perft/tasks/subtree_table.hpp"
#include "host/store/journal.hpp"
#include "host/system/timings.hpp"

namespace gridmate::jobs {

class Checkpoint {
 public:
  struct Saved {
    std::uint64_t saved = 0;
    std::uint64_t subtrees = 0;  ///< of the batches that were begun
  };

  /// Refuses a folder that holds another job, or that is in use.
  Checkpoint(const std::string& folder, const store::Identity& identity, const JobContext& context);

  /// Only reads it, whichever job it holds.
  Checkpoint(const std::string& folder, const JobContext& context);

  const std::string& path() const { return journal_.path(); }
  const store::Identity& job() const { return job_; }

  /// The rules that make the lists of this checkpoint, which an earlier release may have begun.
  SplitRules rules_for(SplitRules rules) const;

  /// Whether the work that was saved of the next batch, if any, is for this list.
  bool fits_next_batch(const Split& split) const;

  /// Moves on to the next batch, and gives what was saved of it.
  std::vector<Tally> begin_batch(const Split& split);

  void save(const Tally& tally);

  /// Voids what the device has saved, and will in this run, so that the next counts it again.
  void distrust(const std::string& device);

  /// Voids what the device has saved so far. What it counts from now on is saved.
  void disown(const std::string& device);

  /// Call it often. It waits for the disk about once a second.
  void sync_now_and_then();

  /// What earlier runs had done, if there were any.
  std::optional<Saved> resumed() const;

  bool has_later_batches() const { return batches_.upper_bound(batch_) != batches_.end(); }

  /// Throws if work was saved for batches that have not come.
  void finish();

 private:
  struct Entry {
    std::uint64_t offset = 0;
    std::uint64_t line = 0;
    std::uint64_t subtrees = 0;
    std::string device;
  };

  struct Batch {
    std::string identity;
    std::uint64_t subtrees = 0;
    std::vector<Entry> entries;
  };

  bool take(const store::Journal::Entry& entry, const JobContext& context);
  void void_entries(const std::string& device);
  bool forget(std::string_view device);

  store::Journal journal_;
  store::Identity job_;
  bool existed_ = false;
  std::map<std::uint64_t, Batch> batches_;
  std::set<std::string> distrusted_;
  std::set<std::string> disowned_;
  std::uint64_t batch_ = 0;  ///< from 1
  std::string identity_;     ///< of that batch
  system::Stopwatch since_sync_;
};

}  // namespace gridmate::jobs
