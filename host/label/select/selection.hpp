#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "host/label/select/compiler.hpp"

namespace gridmate::jobs {

/// The rows that `where`, `reaches`, `position` and `sample` keep. Any number of threads may use
/// one at once.
class Selection {
 public:
  /// Throws if one of those makes no sense. The job's columns must have been chosen.
  Selection(const LabelRequest& request, Catalogue& catalogue);
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;

  const RowRules& rules() const { return rules_; }

  /// Lets readers pass over games and row groups by their tags, unless the job is `strict`.
  void lend_tag_tests(formats::ReadOptions& options) const;

  /// Takes out the games that their tags rule out, so that they are not replayed. `strict` must
  /// see the faults of all, so it keeps them.
  void skip_games(formats::RecordBatch& records) const;

  /// Finds the `matched_at` of each record, and cuts off the plies that are no longer needed.
  std::vector<int> match(formats::RecordBatch& records) const;

  /// Drops the rows that fail a test of this stage.
  void drop_rows(LabelledBatch& batch, Stage stage) const;

  // As in StreamPlan. They last as long as this.
  const std::array<FilterSteps, kTestedStages>& tests() const { return by_stage_; }
  const PlyTests& ply_tests() const { return ply_tests_; }
  std::uint32_t room_bytes() const { return room_bytes_; }

 private:
  void add_shares(const LabelRequest& request);
  FilterSteps join(std::span<const RowTest> tests, std::optional<Stage> stage = {});

  TestMaterial material_;
  std::vector<RowTest> tests_;
  std::deque<std::vector<FilterStep>> joined_;
  std::array<FilterSteps, kTestedStages> by_stage_{};
  PlyTests ply_tests_;
  std::uint32_t room_bytes_ = 0;
  std::vector<SplitShare> shares_;
  RowRules rules_;
  bool reads_all_;
};

}  // namespace gridmate::jobs
