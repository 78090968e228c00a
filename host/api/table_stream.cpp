#include "host/api/table_stream.hpp"

#include <tbb/task_group.h>

#include <cstdlib>

#include "host/api/table_queue.hpp"

namespace gridmate::api {
namespace {

class QueueWriter final : public formats::TableWriter {
 public:
  QueueWriter(TableQueue& queue, std::stop_token stop) : queue_(queue), stop_(std::move(stop)) {}

  /// The copy has no spare room, which matters to a reader that keeps every table.
  formats::EncodedRows encode(const formats::Table& table) const override {
    return {.table = table};
  }

  void write(formats::EncodedRows rows) override { queue_.push(std::move(rows.table), stop_); }

  /// A pipeline that is cancelled returns as if it were done.
  void finish() override { throw_if_requested(stop_); }

 private:
  TableQueue& queue_;
  std::stop_token stop_;
};

/// Each batch frees buffers that the next needs again, and if glibc gives them back, every page
/// faults anew. Once it has seen a large block freed it keeps smaller ones, unless the program has
/// set its thresholds. mallopt(), which the command calls, would overrule that choice.
void make_malloc_keep_buffers() {
  void* volatile block = std::malloc(std::size_t{31} << 20);
  std::free(block);
}

}  // namespace

/// What passes from the job's threads to the reader's.
class TableStream::Channel {
 public:
  void run(Labelling& labelling, const std::stop_token& stop) {
    const std::unique_ptr<TableQueue, void (*)(TableQueue*)> closer(
        &tables, [](TableQueue* queue) { queue->close(); });
    make_malloc_keep_buffers();
    QueueWriter writer(tables, stop);
    tbb::task_group group;
    const std::stop_callback cancel(stop, [&group] { group.cancel(); });
    group.run_and_wait([&] {
      labelling.run(writer, [this](const std::string& message) {
        const std::scoped_lock lock(mutex_);
        warnings_.push_back(message);
      });
    });
    throw_if_requested(stop);
  }

  std::optional<std::string> take_warning() {
    const std::scoped_lock lock(mutex_);
    if (warnings_.empty()) return std::nullopt;
    std::string first = std::move(warnings_.front());
    warnings_.pop_front();
    return first;
  }

  TableQueue tables;

 private:
  std::mutex mutex_;
  std::deque<std::string> warnings_;
};

TableStream::TableStream(std::shared_ptr<Labelling> labelling)
    : labelling_(std::move(labelling)), channel_(std::make_shared<Channel>()) {}

std::optional<formats::Table> TableStream::next(const Poll& poll, const jobs::MessageSink& warn) {
  const std::scoped_lock lock(reading_);
  if (!task_) {
    task_.emplace(labelling_->threads(),
                  [labelling = labelling_, channel = channel_](const std::stop_token& stop) {
                    channel->run(*labelling, stop);
                  });
  }
  for (bool ended = false; !ended;) {
    if (const auto now = std::chrono::steady_clock::now(); poll && now >= next_poll_) {
      next_poll_ = now + kPollInterval;
      poll();
    }
    ended = channel_->tables.exhausted();  // before the warnings are taken, to miss none
    while (const std::optional<std::string> message = channel_->take_warning()) {
      if (warn) warn(*message);
    }
    if (std::optional<formats::Table> table = channel_->tables.pop()) return table;
  }
  task_->finish(poll);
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
    case kCount: break;
  }
  return column.text_at(row);
}

}  // namespace gridmate::api
