#include "host/boards/batcher.hpp"

#include <algorithm>
#include <utility>

namespace gridmate::jobs {
namespace {

std::size_t batches_for(std::size_t rows, std::size_t size) { return (rows + size - 1) / size; }

}  // namespace

Batcher::Batcher(std::shared_ptr<BoardEngine> engine, const formats::Schema& schema,
                 BatchLayout layout, const BatchOrder& order)
    : engine_(std::move(engine)),
      layout_(layout),
      order_(order),
      window_rows_(std::max<std::size_t>(batches_for(order.shuffle, order.size), 1) * order.size),
      window_(schema) {}

std::optional<TrainingBatch> Batcher::next(const NextTable& next_table) {
  while (due_.empty()) {
    if (has_ended_) return std::nullopt;
    window_.drop_first(std::exchange(planned_rows_, 0));
    has_ended_ = !fill(next_table);
    has_ended_ ? plan_last_window() : plan(window_rows_, window_rows_ / order_.size);
  }
  const Due due = due_.front();
  due_.pop_front();
  return window_.batch(engine_, layout_, due.rows, due.count);
}

/// Says whether the window is not the last of any rank. Ranks differ by one row at most, so it
/// takes two rows more to know that.
bool Batcher::fill(const NextTable& next_table) {
  while (window_.size() < window_rows_ + 2) {
    if (next_row_ == table_.row_count()) {
      std::optional<formats::Table> table = next_table();
      if (!table) return false;
      table_ = std::move(*table);
      next_row_ = 0;
      continue;
    }
    const std::size_t row = next_row_++;
    const std::optional<Sample> sample = sample_at(table_, row);
    if (sample && (order_.keeps_ends || !sample->ends_game) && order_.rank.owns(dealt_++))
      window_.add(*sample, table_, row);
  }
  return true;
}

/// All ranks have as many batches as the one with the most rows needs, or under `drop_last` as the
/// one with the fewest can fill.
void Batcher::plan_last_window() {
  const std::uint64_t gone = batches_ * order_.size;
  const std::size_t ranks = order_.rank.count;
  plan(window_.size(), order_.drop_last
                           ? (dealt_ / ranks - gone) / order_.size
                           : batches_for(batches_for(dealt_, ranks) - gone, order_.size));
}

/// Cuts the first rows of the window into so many batches, and notes those of this worker.
void Batcher::plan(std::size_t rows, std::size_t batches) {
  std::uint64_t key = 0;
  for (const std::uint64_t part :
       {order_.shuffle_seed, order_.epoch, std::uint64_t{order_.rank.index}, batches_})
    key = scrambled(key ^ part);
  std::uint32_t first = 0;
  for (std::size_t later = batches; later-- > 0; ++batches_) {
    // Each later batch is left a row, if there are enough.
    const std::size_t left = rows - first;
    const std::size_t count = std::min<std::size_t>(
        left > later ? left - later : std::min<std::size_t>(left, 1), order_.size);
    if (batches_ >= order_.skip && order_.worker.owns(batches_ - order_.skip)) {
      const auto window = static_cast<std::uint32_t>(rows);
      due_.push_back(
          {order_.shuffle > 0 ? BatchRows(first, window, key) : BatchRows(first), count});
    }
    first += count;
  }
  planned_rows_ = rows;
}

}  // namespace gridmate::jobs
