#pragma once

#include <pthread.h>

#include <atomic>
#include <cstddef>
#include <functional>

#include "host/system/limits.hpp"

namespace gridmate::cpu {

using system::thread_count;

/// Calls `work(begin, end)` on all threads, for ranges of at most `grain` that cover 0 to `size`.
void for_each_range(std::size_t size, std::size_t grain,
                    const std::function<void(std::size_t, std::size_t)>& work);

/// Runs `work` as if there were no other threads.
void on_this_thread(const std::function<void()>& work);

// oneTBB keeps lists that run through the stacks of waiting threads. A child that is forked while a
// job runs inherits the lists without the threads, and crashes once it uses their stacks again.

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
