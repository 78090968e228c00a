#pragma once

#include <tbb/parallel_pipeline.h>

#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "core/error.hpp"
#include "host/system/timings.hpp"

namespace gridmate::jobs {

/// Steps that each piece of work goes through, on all threads. It runs once.
template <class Work>
class Pipeline {
 public:
  using Step = std::function<void(Work&)>;

  /// `name` is a literal, under which the step is timed.
  void in_order(std::string_view name, Step step) { add(name, Pace::kInOrder, std::move(step)); }
  void in_parallel(std::string_view name, Step step) {
    add(name, Pace::kInParallel, std::move(step));
  }

  /// Holds each piece back until `count` more have come. That gives a device time to work on it,
  /// and takes no thread.
  void delay(std::size_t count) {
    delays_ += count;
    const auto held = std::make_shared<std::deque<Work*>>(count);
    append({tbb::filter_mode::serial_in_order, [held](Work* work) {
              held->push_back(work);
              Work* const due = held->front();
              held->pop_front();
              return due;
            }});
  }

  /// Takes work from `next` until that gives null or throws; the pieces before still go all the
  /// way. Besides those that are delayed, `most_active` exist at a time.
  void run(const std::function<std::unique_ptr<Work>()>& next, std::size_t most_active) {
    std::exception_ptr failure;
    bool ended = false;
    const auto first = [&](tbb::flow_control& control) -> Work* {
      const system::TimedStep timed("cut", Pace::kInOrder);
      try {
        if (std::unique_ptr<Work> work = ended ? nullptr : next()) return admit(std::move(work));
      } catch (const Error&) {
        failure = std::current_exception();
      }
      ended = true;
      if (delays_-- == 0) control.stop();  // until then, nulls push the last pieces through
      return nullptr;
    };
    const auto last = [&](Work* work) {
      const system::TimedStep timed("release", Pace::kInParallel);
      release(work);
    };
    tbb::parallel_pipeline(
        most_active, tbb::make_filter<void, Work*>(tbb::filter_mode::serial_in_order, first) &
                         steps_ & tbb::make_filter<Work*, void>(tbb::filter_mode::parallel, last));
    if (failure) std::rethrow_exception(failure);
  }

 private:
  using Filter = tbb::filter<Work*, Work*>;
  using Pace = system::Pace;

  void add(std::string_view name, Pace pace, Step step) {
    const auto mode =
        pace == Pace::kInOrder ? tbb::filter_mode::serial_in_order : tbb::filter_mode::parallel;
    append({mode, [name, pace, step = std::move(step)](Work* work) {
              const system::TimedStep timed(name, pace);
              if (work != nullptr) step(*work);
              return work;
            }});
  }

  void append(const Filter& filter) {
    steps_ = std::exchange(has_steps_, true) ? steps_ & filter : filter;
  }

  Work* admit(std::unique_ptr<Work> work) {
    const std::scoped_lock lock(mutex_);
    Work* const key = work.get();
    owned_.emplace(key, std::move(work));
    return key;
  }

  auto release(Work* work) {
    const std::scoped_lock lock(mutex_);
    return owned_.extract(work);
  }

  Filter steps_;
  bool has_steps_ = false;
  std::size_t delays_ = 0;
  std::mutex mutex_;
  std::map<Work*, std::unique_ptr<Work>> owned_;  ///< oneTBB frees nothing when a step throws
};

}  // namespace gridmate::jobs
