#include "host/api/library/table_stream.hpp"
#include <cstdlib>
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

/// Each batch frees buffers that the next needs again, and if glibc gives them back, every page
/// faults anew. Once it has seen a large block freed it keeps smaller ones, unless the program has
/// set its thresholds. mallopt(), which the command calls, would overrule that choice.
void make_malloc_keep_buffers() {
  void* volatile block = std::malloc(std::size_t{31} << 20);
  std::free(block);
}

}  // namespace

/// Carries tables from a job to its reader. It holds few, so a job waits for a slow reader, and it
/// joins small ones, which would be a poor size for Arrow and Parquet.
class TableStream::Queue final : public formats::TableWriter {
 public:
  /// On the job's thread. The queue is closed however the job ends.
  void fill(RowJob& job, Session& session, std::stop_token stop) {
    const std::unique_ptr<Queue, void (*)(Queue*)> closer(this, [](Queue* own) { own->close(); });
    stop_ = std::move(stop);
    make_malloc_keep_buffers();
    job.run(session, {}, this);
  }

  /// Waits up to kPollInterval for a table of a good size, then gives what there is, if anything.
  std::optional<Table> pop() {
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

  bool exhausted() {
    const std::scoped_lock lock(mutex_);
    return closed_ && entries_.empty();
  }

 private:
  struct Entry {
    Table table;
    bool joined = false;
  };

  /// The copy has no spare room, which matters to a reader that keeps every table.
  formats::EncodedRows encode(const Table& table) const override { return {.table = table}; }

  /// Waits for room. Throws if the job is stopped first.
  void write(formats::EncodedRows rows) override {
    Table& table = rows.table;
    if (table.row_count() == 0) return;
    std::unique_lock lock(mutex_);
    room_.wait(lock, stop_, [&] { return entries_.size() < kMostTables; });
    if (stop_.stop_requested()) throw Stopped();
    if (!entries_.empty() && is_small(entries_.back().table) && is_small(table)) {
      entries_.back().table.append_rows(table.views(), 0, table.row_count());
      entries_.back().joined = true;
    } else {
      entries_.push_back({std::move(table)});
    }
    if (has_whole_table()) ready_.notify_one();
  }

  void finish() override {}

  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    ready_.notify_one();
  }

  bool has_whole_table() const {
    return entries_.size() > 1 || (!entries_.empty() && !is_small(entries_.front().table));
  }

  std::stop_token stop_;
  std::mutex mutex_;
  std::condition_variable_any room_;
  std::condition_variable ready_;
  std::deque<Entry> entries_;
  bool closed_ = false;
};

void TableStream::require_own_process() {
  pid_t first = 0;
  if (process_.compare_exchange_strong(first, getpid()) || first == getpid()) return;
  throw Error(
      "a forked process cannot go on with a reading that its parent began: start a new one");
}

std::optional<formats::Table> TableStream::next(const Caller& caller) {
  require_own_process();
  const std::scoped_lock lock(reading_);
  if (!run_) {
    tables_ = std::make_shared<Queue>();
    run_.emplace([job = job_, tables = tables_](Session& session, const std::stop_token& stop) {
      tables->fill(*job, session, stop);
    });
  }
  while (!tables_->exhausted()) {
    if (const auto now = std::chrono::steady_clock::now(); caller.poll && now >= next_poll_) {
      next_poll_ = now + kPollInterval;
      caller.poll();
    }
    run_->deliver(caller);
    if (std::optional<formats::Table> table = tables_->pop()) return table;
  }
  run_->finish(caller);
  return std::nullopt;
}

Value value_at(const formats::Column& column, std::size_t row) {
  using enum Type;
  if (column.is_null(row)) return {};
  switch (column.type()) {
    case kBool: return column.bool_at(row);
    case kInt: return column.int_at(row);
    case kUint: return column.uint_at(row);
    case kReal: return column.real_at(row);
    case kText:
    case kList:
    case kCount: break;
  }
  return column.text_at(row);
}

}  // namespace gridmate::api
