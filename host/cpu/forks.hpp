#pragma once

// oneTBB keeps lists that run through the stacks of waiting threads. A child that is forked while a
// job runs inherits the lists without the threads, and crashes once it uses their stacks again.

#include <pthread.h>

#include <atomic>

namespace gridmate::cpu {

/// Stands for a job whose threads may be in oneTBB.
class RunningJob {
 public:
  RunningJob() {
    [[maybe_unused]] static const int registered =
        pthread_atfork(nullptr, nullptr, [] { forked_amid_one_ = count_ > 0; });
    ++count_;
  }
  RunningJob(const RunningJob&) = delete;
  RunningJob& operator=(const RunningJob&) = delete;
  ~RunningJob() { --count_; }

  /// If so, this process must keep away from oneTBB.
  static bool was_forked_amid_one() { return forked_amid_one_; }

 private:
  static inline std::atomic<int> count_ = 0;
  static inline bool forked_amid_one_ = false;
};

}  // namespace gridmate::cpu
