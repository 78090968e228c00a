#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "host/api/labelling.hpp"
#include "host/api/task.hpp"

namespace gridmate::api {

/// One run of a label job, as tables that are taken one by one. The job starts when the first is
/// asked for, and stops when this is destroyed.
class TableStream {
 public:
  explicit TableStream(std::shared_ptr<Labelling> labelling);

  const Labelling& labelling() const { return *labelling_; }

  /// Gives nothing at the end, or throws the job's failure there. `poll` and `warn` may be empty;
  /// they are called on this thread, and if one throws, the stream can still be read on.
  std::optional<formats::Table> next(const Poll& poll, const jobs::MessageSink& warn);

 private:
  class Channel;

  std::shared_ptr<Labelling> labelling_;
  std::shared_ptr<Channel> channel_;
  std::mutex reading_;
  std::chrono::steady_clock::time_point next_poll_;
  std::optional<Task> task_;
};

/// One cell. A text points into the column.
Value value_at(const formats::Column& column, std::size_t row);

}  // namespace gridmate::api
