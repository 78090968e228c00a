#pragma once

// What a checkpoint says of its job: enough to make its lists of subtrees without its command.

#include <map>
#include <optional>

#include "host/perft/case.hpp"
#include "host/store/journal.hpp"

namespace gridmate::jobs {

store::Identity identity_of(const PerftCase& first, const PerftRequest& request);

/// The options that an identity names. Throws an Error if it is not one of perft.
PerftRequest request_of(const store::Identity& identity);

/// The cases of one batch that have trees, and that this shard counts.
struct SavedBatch {
  bool one_position = false;  ///< of the whole job
  std::vector<PerftCase> cases;
};

/// The batch of a job that is no more than the first position and depth of its identity.
SavedBatch first_case_of(const store::Identity& identity);

/// A file beside the journal, with a line for each batch that has been begun. A run never relies on
/// it, and writes what it lacks.
class CaseLog {
 public:
  CaseLog(const std::string& folder, const JobContext& context);

  /// Only reads it.
  explicit CaseLog(const std::string& folder);

  static bool is_begun_in(const std::string& folder);

  void begin_batch(std::span<const PerftCase> cases, bool one_position);
  void finish();

  /// Nothing after the last, or where one is damaged.
  std::optional<SavedBatch> next_batch(const PerftRequest& request);

  /// Whether the job has no batches but those that have been given.
  bool at_end() const { return last_batch_ == batch_; }

 private:
  void take(const store::Journal::Entry& entry);
  std::optional<std::string> next_line();

  store::Journal journal_;
  std::map<std::uint64_t, std::uint64_t> offsets_;  ///< of each batch's latest line
  std::optional<std::uint64_t> last_batch_;
  std::uint64_t batch_ = 0;  ///< from 1
};

}  // namespace gridmate::jobs
