#include "host/api/library/background.hpp"

#include <pthread.h>

#include <set>

#include "host/cpu/threads.hpp"

namespace gridmate::api {
namespace {

constexpr std::chrono::milliseconds kTimeToStop{500};

struct Registry {
  std::mutex mutex;
  std::set<Background*> jobs;
};

/// Never destroyed, since a job may belong to a static object.
Registry& registry() {
  static auto* const instance = [] {
    // A forked child has none of the threads.
    pthread_atfork([] { registry().mutex.lock(); }, [] { registry().mutex.unlock(); },
                   [] {
                     registry().jobs.clear();
                     registry().mutex.unlock();
                   });
    return new Registry;
  }();
  return *instance;
}

}  // namespace

/// What the job has told, until its caller's thread takes it.
struct Background::Inbox {
  void hear(Severity severity, const Diagnostic& diagnostic) {
    const std::scoped_lock lock(mutex);
    if (severity == Severity::kFailedCheck) {
      failures.resize(std::min<std::size_t>(failures.size(), 1));
      failures.push_back(diagnostic.text());
    } else if (severity != Severity::kStatus) {
      warnings.push_back(diagnostic.text());
    }
  }

  std::optional<std::string> take_warning() {
    const std::scoped_lock lock(mutex);
    if (warnings.empty()) return std::nullopt;
    std::string first = std::move(warnings.front());
    warnings.pop_front();
    return first;
  }

  std::mutex mutex;
  std::deque<std::string> warnings;
  std::vector<std::string> failures;  ///< the first, and the last, which sums them up
};

Background::Background(Work work) : inbox_(std::make_shared<Inbox>()) {
  if (cpu::RunningJob::was_forked_amid_one()) {
    throw Error(
        "this process was forked while its parent had a reading open, so it cannot start a job: "
        "finish or drop that reading first, or spawn the process");
  }
  std::packaged_task<void()> task([work = std::move(work), stop = stop_.get_token(),
                                   inbox = inbox_] {
    const cpu::RunningJob running;
    Session session(Session::Owner::kLibrary,
                    {.stop = stop, .on_diagnostic = std::bind_front(&Inbox::hear, inbox)});
    work(session, stop);
    const std::vector<std::string>& failures = inbox->failures;
    if (!failures.empty())
      throw CheckFailed(failures.back() + (failures.size() > 1 ? ", such as " + failures[0] : ""));
  });
  done_ = task.get_future();
  const std::scoped_lock lock(registry().mutex);
  thread_ = std::thread(std::move(task));
  registry().jobs.insert(this);
}

Background::~Background() {
  if (process_ != getpid()) {
    // The thread is the parent's, and can be neither joined nor detached.
    std::ignore = new (std::nothrow) std::thread(std::move(thread_));
    return;
  }
  {
    const std::scoped_lock lock(registry().mutex);
    registry().jobs.erase(this);
  }
  stop_.request_stop();
  if (done_.wait_for(kTimeToStop) == std::future_status::ready) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

void Background::deliver(const Caller& caller) {
  while (const std::optional<std::string> warning = inbox_->take_warning()) {
    if (caller.on_warning) caller.on_warning(*warning);
  }
}

void Background::finish(const Caller& caller) {
  while (done_.wait_for(kPollInterval) != std::future_status::ready) {
    if (caller.poll) caller.poll();
    deliver(caller);
  }
  deliver(caller);
  done_.get();
}

void Background::stop_all() {
  const std::scoped_lock lock(registry().mutex);
  for (Background* job : registry().jobs) job->stop_.request_stop();
  const auto deadline = std::chrono::steady_clock::now() + kTimeToStop;
  for (const Background* job : registry().jobs) job->done_.wait_until(deadline);
}

}  // namespace gridmate::api
