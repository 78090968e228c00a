#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "host/system/job_context.hpp"
#include "host/system/timings.hpp"

namespace gridmate::cli {

// What gridmate says on standard error. Any thread may call these, and with any bytes: a message
// becomes one line without control characters.
void print_line(std::string_view line);
void print_error(std::string_view message);  ///< after "gridmate: "

/// A bar that is `share` of `width` columns long, padded with spaces to that width.
std::string bar(double share, int width);

/// Words what a job tells. Progress is a bar if standard error is a terminal, else a line a minute.
/// A quick job shows none.
class Console {
 public:
  /// A `quiet` one shows only warnings and errors.
  explicit Console(bool quiet) : quiet_(quiet) {}

  JobContext context(std::stop_token stop);

  void end_progress();
  void summarise(std::string_view line);

  double seconds() const { return stopwatch_.seconds(); }
  bool has_failed_check() const { return has_failed_check_; }

 private:
  void print(Severity severity, const Diagnostic& diagnostic);
  void update(const Progress& progress);
  void show_progress(const std::stop_token& ended);
  std::string describe() const;

  bool quiet_;
  std::atomic<bool> has_failed_check_ = false;
  system::Stopwatch stopwatch_;
  std::mutex mutex_;
  Progress so_far_;
  std::jthread ticker_;
};

}  // namespace gridmate::cli
