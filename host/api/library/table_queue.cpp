#include "host/api/library/table_queue.hpp"

#include "host/api/library/background.hpp"

namespace gridmate::api {

namespace {

using formats::Column;
using formats::Table;

constexpr std::size_t kMostTables = 4;

bool is_small(const Table& table) {
  constexpr std::size_t kEnoughRows = 2048;
  constexpr std::size_t kEnoughBytes = 1 << 20;
  std::size_t bytes = 0;
  for (const Column& column : table.columns()) bytes += column.values().size();
  return table.row_count() < kEnoughRows && bytes < kEnoughBytes;
}

}  // namespace

void TableQueue::push(Table table, const std::stop_token& stop) {
  if (table.row_count() == 0) return;
  std::unique_lock lock(mutex_);
  room_.wait(lock, stop, [&] { return entries_.size() < kMostTables; });
  if (stop.stop_requested()) throw Stopped();
  if (!entries_.empty() && is_small(entries_.back().table) && is_small(table)) {
    entries_.back().table.append_rows(table.views(), 0, table.row_count());
    entries_.back().joined = true;
  } else {
    entries_.push_back({std::move(table)});
  }
  if (has_whole_table()) ready_.notify_one();
}

void TableQueue::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  ready_.notify_one();
}

std::optional<Table> TableQueue::pop() {
  std::unique_lock lock(mutex_);
  ready_.wait_for(lock, kPollInterval, [&] { return closed_ || has_whole_table(); });
  if (entries_.empty()) return std::nullopt;
  Entry entry = std::move(entries_.front());
  entries_.pop_front();
  room_.notify_one();
  lock.unlock();
  // A joined table has grown by doubling. A reader that keeps it should not keep the spare room.
  return entry.joined ? Table(entry.table) : std::move(entry.table);
}

bool TableQueue::exhausted() {
  const std::scoped_lock lock(mutex_);
  return closed_ && entries_.empty();
}

bool TableQueue::has_whole_table() const {
  return entries_.size() > 1 || (!entries_.empty() && !is_small(entries_.front().table));
}

}  // namespace gridmate::api
