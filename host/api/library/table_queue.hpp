#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <stop_token>

#include "host/formats/table.hpp"

namespace gridmate::api {

/// Carries tables from a job to its reader. It holds few, so a job waits for a slow reader, and it
/// joins small ones, which would be a poor size for Arrow and Parquet.
class TableQueue {
 public:
  /// Waits for room. Throws if `stop` is requested first.
  void push(formats::Table table, const std::stop_token& stop);

  /// Nothing more will be pushed.
  void close();

  /// Waits up to kPollInterval for a table of a good size, then gives what there is, if anything.
  std::optional<formats::Table> pop();

  /// Whether it is closed and empty.
  bool exhausted();

 private:
  struct Entry {
    formats::Table table;
    bool joined = false;
  };

  bool has_whole_table() const;

  std::mutex mutex_;
  std::condition_variable_any room_;
  std::condition_variable ready_;
  std::deque<Entry> entries_;
  bool closed_ = false;
};

}  // namespace gridmate::api
