#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include "host/api/library/row_job.hpp"
#include "host/formats/table.hpp"

namespace gridmate::api {

/// One run of a job, as tables that are taken one by one. The job starts when the first is asked
/// for, and stops when this is destroyed.
class TableStream {
 public:
  explicit TableStream(std::shared_ptr<RowJob> job) : job_(std::move(job)) {}

  RowJob& job() const { return *job_; }

  /// Gives nothing at the end, or throws the job's failure there. If a function of `caller` throws,
  /// the stream can still be read on.
  std::optional<formats::Table> next(const Caller& caller);

  /// Throws in a forked child if its parent has begun to read.
  void require_own_process();

 private:
  class Queue;

  std::shared_ptr<RowJob> job_;
  std::shared_ptr<Queue> tables_;
  std::atomic<pid_t> process_ = 0;
  std::mutex reading_;
  std::chrono::steady_clock::time_point next_poll_;
  std::optional<Background> run_;
};

/// One cell. A text points into the column.
Value value_at(const formats::Column& column, std::size_t row);

}  // namespace gridmate::api
