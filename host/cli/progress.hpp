#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace gridmate::cli {

/// Shows how a job is going for as long as it lives: as a bar if standard error is a terminal,
/// else as a line a minute. A quick job shows nothing.
class Progress {
 public:
  explicit Progress(bool quiet);
  ~Progress();

  /// `share` is 0 to 1, if known. `count` of `unit` ("games") are done; 0 hides count and rate.
  /// Any thread may call it, about once a batch.
  void update(std::optional<double> share, double count = 0, std::string_view unit = {});

  double elapsed_seconds() const;

 private:
  void show_until_stopped();
  std::string describe() const;

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::condition_variable wake_;
  bool stopped_ = false;
  std::optional<double> share_;
  double count_ = 0;
  std::string unit_;
  std::thread ticker_;
};

}  // namespace gridmate::cli
