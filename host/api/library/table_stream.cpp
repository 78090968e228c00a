
#include "host/api/library/table_stream.hpp"

#include <cstdlib>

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

  void finish() override {}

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

std::optional<formats::Table> TableStream::next(const Caller& caller) {
  const std::scoped_lock lock(reading_);
  if (!run_) {
    run_.emplace([job = job_, tables = tables_](Session& session, const std::stop_token& stop) {
      const std::unique_ptr<TableQueue, void (*)(TableQueue*)> closer(
          tables.get(), [](TableQueue* queue) { queue->close(); });
      make_malloc_keep_buffers();
      QueueWriter writer(*tables, stop);
      job->run(session, {}, &writer);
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
