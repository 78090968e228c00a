#pragma once

#include "host/perft/counter.hpp"

namespace gridmate::jobs {

/// The one way from records to rows. It reads a batch of cases, keeps this shard's, has their trees
/// counted, checks the counts and passes the cases on.
class Batches {
 public:
  /// Reads the first.
  Batches(const PerftFlow& flow, const PerftRequest& request, const JobContext& context);

  // Before run():
  std::span<const PerftCase> first() const { return batch_; }
  bool has_more() const { return !reader_.at_end(); }

  bool is_one_position() const { return one_position_; }

  /// `count` fills in the trees of a batch. `split_version` is that of the shards' subtrees.
  PerftSummary run(const std::function<void(std::span<PerftCase>)>& count,
                   int split_version = kSplitVersion);

  // For `count`:

  /// Passes on the cases before `end`, whose counts are complete.
  void write_before(const PerftCase* end);

  /// Tells of the job's progress, from that of the batch.
  void tell(const Progress& of_batch) const;

  PerftSummary summary;

 private:
  void keep_our_share();
  void judge(PerftCase& item);
  void add_to_totals(const PerftCase& item);

  const PerftFlow& flow_;
  const PerftRequest& request_;
  const JobContext& context_;
  CaseReader reader_;
  std::vector<PerftCase> batch_;
  std::span<PerftCase> unwritten_;
  bool one_position_;
  std::uint64_t records_ = 0;
  double batch_begin_ = 0;  ///< the stretch of the input that the current batch stands for
  std::optional<double> batch_end_ = 0;
};

}  // namespace gridmate::jobs
