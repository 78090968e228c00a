#pragma once

#include <deque>
#include <functional>

#include "host/boards/window.hpp"
#include "host/cluster/devices.hpp"

namespace gridmate::jobs {

/// Which rows make the batches of one reading. docs/training.md says what each field means.
struct BatchOrder {
  std::uint32_t size = 1;
  std::uint32_t shuffle = 0;
  std::uint64_t shuffle_seed = 0;
  std::uint64_t epoch = 0;
  Shard rank;
  Shard worker;
  bool drop_last = false;
  std::uint64_t skip = 0;
  bool keeps_ends = false;  ///< of games, where no move was played
};

/// Deals the rows of a job to ranks in turn, and a rank's batches to its workers. Each of them sees
/// all rows, so all agree on the number of batches without a word between them.
class Batcher {
 public:
  /// Gives nothing at the end.
  using NextTable = std::function<std::optional<formats::Table>()>;

  Batcher(std::shared_ptr<BoardEngine> engine, const formats::Schema& schema, BatchLayout layout,
          const BatchOrder& order);

  /// Gives nothing at the end.
  std::optional<TrainingBatch> next(const NextTable& next_table);

 private:
  struct Due {
    BatchRows rows;
    std::size_t count;
  };

  bool fill(const NextTable& next_table);
  void plan(std::size_t rows, std::size_t batches);
  void plan_last_window();

  std::shared_ptr<BoardEngine> engine_;
  BatchLayout layout_;
  BatchOrder order_;
  std::size_t window_rows_;  ///< of whole batches
  Window window_;
  std::deque<Due> due_;
  formats::Table table_;
  std::size_t next_row_ = 0;
  std::uint64_t dealt_ = 0;    ///< the rows of all ranks
  std::uint64_t batches_ = 0;  ///< those of this rank that have been planned
  std::size_t planned_rows_ = 0;
  bool has_ended_ = false;
};

}  // namespace gridmate::jobs
