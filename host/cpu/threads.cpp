#include "host/cpu/threads.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task.h>
#include <tbb/task_arena.h>

#include "core/error.hpp"
#include "host/system/timings.hpp"

namespace gridmate::cpu {

void for_each_range(std::size_t size, std::size_t grain,
                    const std::function<void(std::size_t, std::size_t)>& work) {
  // A thread that waits here must not start an outer task, and with it a second share of memory.
  // The loop's own context keeps a failure outside from cutting it short in silence.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::task_group_context* outer = tbb::task::current_context();
  const std::string_view step = system::TimedStep::current_name();
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(
        tbb::blocked_range<std::size_t>(0, size, grain),
        [&](const tbb::blocked_range<std::size_t>& range) {
          if (outer != nullptr && outer->is_group_execution_cancelled()) {
            throw Error("the job was cancelled");
          }
          const system::TimedStep timed(step, system::Pace::kInParallel);
          work(range.begin(), range.end());
        },
        tbb::simple_partitioner(), context);
  });
}

void on_this_thread(const std::function<void()>& work) { tbb::task_arena(1).execute(work); }

}  // namespace gridmate::cpu
