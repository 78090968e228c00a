#pragma once

#include <cstddef>
#include <functional>

#include "host/system/limits.hpp"

namespace gridmate::cpu {

using system::thread_count;

/// Calls `work(begin, end)` on all threads, for ranges of at most `grain` that cover 0 to `size`.
void for_each_range(std::size_t size, std::size_t grain,
                    const std::function<void(std::size_t, std::size_t)>& work);

/// Calls `work` once for each thread, at the same time where threads are idle.
void on_each_thread(const std::function<void()>& work);

/// Runs `work` as if there were no other threads.
void on_this_thread(const std::function<void()>& work);

}  // namespace gridmate::cpu
