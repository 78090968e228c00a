#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "host/label/select/compiler.hpp"

namespace gridmate::jobs {

/// The rows that `where`, `position` and `sample` keep. Any number of threads may use one at once.
class Selection {
 public:
  using TagTest = decltype(formats::ReadOptions::may_want_game);

  /// Throws if one of those makes no sense.
  Selection(const LabelRequest& request, Catalogue& catalogue);
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;

  const RowRules& rules() const { return rules_; }

  /// For ReadOptions::may_want_game. Empty if no test is on tags alone, or under `strict`.
  TagTest tag_test() const;

  /// Takes out the games that their tags rule out, so that they are not replayed. `strict` must
  /// see the faults of all, so it keeps them.
  void skip_games(formats::RecordBatch& records) const;

  /// Drops the rows that fail a test of this stage.
  void drop_rows(LabelledBatch& batch, Stage stage) const;

  /// The tests of each stage as one.
  std::array<std::vector<FilterStep>, kTestedStages> for_device() const;

 private:
  void add_shares(const LabelRequest& request);
  void apply(const RowTest& test, LabelledBatch& batch) const;

  TestMaterial material_;
  std::vector<RowTest> tests_;
  std::vector<SplitShare> shares_;
  RowRules rules_;
  bool reads_all_;
};

}  // namespace gridmate::jobs
