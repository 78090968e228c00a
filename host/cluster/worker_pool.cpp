#include "host/cluster/worker_pool.hpp"

#include <tbb/task_arena.h>

#include <condition_variable>
#include <deque>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "core/error.hpp"
#include "host/cluster/transport.hpp"
#include "host/cluster/wire.hpp"
#include "host/system/job_context.hpp"

namespace gridmate {
namespace {

using namespace std::chrono_literals;

constexpr auto kTick = 100ms;
constexpr auto kProgressInterval = 1s;  ///< between ranks

enum Tag { kHello = Cluster::kLeft + 1, kTask, kNews, kStop };

/// The name and the description of each worker of a rank.
using Hello = std::vector<std::pair<std::string, std::string>>;

/// The number of a worker on its rank, and its task.
using Order = std::pair<std::size_t, Bytes>;

Hello hello_of(const std::vector<Worker>& workers) {
  Hello hello;
  for (const Worker& worker : workers) hello.emplace_back(worker.name, worker.description);
  return hello;
}

/// Throws if the message says that its rank cannot go on.
void require_present(const Message& message) {
  if (message.tag == kStop) throw Stopped();
  if (message.tag != Cluster::kLeft) return;
  throw Error("rank " + std::to_string(message.rank) + ": " +
              (message.bytes.empty() ? "left before the job was done" : message.bytes));
}

}  // namespace

/// What the lead hears of a task.
struct WorkerPool::News {
  enum class Kind { kProgress, kAnswer, kFault, kFailure };

  int rank = 0;
  std::size_t state = 0;
  Kind kind = Kind::kProgress;
  double share = 0;   ///< of the task
  double amount = 0;  ///< since the news before
  Bytes answer;
  Diagnostic failure;
  std::exception_ptr thrown;  ///< it stays on its rank

  template <class Archive>
  void serialize(Archive& archive) {
    archive(rank, state, kind, share, amount, answer, failure);
  }
};

/// The workers of this process, each on its thread, with as many oneTBB threads as the caller has.
class WorkerPool::Threads {
 public:
  Threads(const std::vector<Worker>& workers, int rank, JobContext context)
      : rank_(rank), context_(std::move(context)), states_(workers.size()) {
    for (std::size_t i = 0; i < workers.size(); ++i) states_[i].worker = workers[i];
  }

  /// Cuts the tasks short, and waits for them.
  ~Threads() {
    ending_.request_stop();
    for (WorkerState& state : states_) {
      if (state.thread.joinable()) state.thread.join();
    }
  }

  std::size_t size() const { return states_.size(); }

  /// The worker must have no task.
  void start(std::size_t worker, Bytes task) {
    WorkerState& state = states_[worker];
    if (!state.thread.joinable()) state.thread = std::thread([this, worker] { run(worker); });
    const std::scoped_lock lock(mutex_);
    state.task = std::move(task);
    state.task_given.notify_one();
  }

  std::optional<News> next_outcome(std::chrono::microseconds patience) {
    std::unique_lock lock(mutex_);
    if (outcomes_.empty() && patience.count() > 0) task_ended_.wait_for(lock, patience);
    if (outcomes_.empty()) return std::nullopt;
    News outcome = std::move(outcomes_.front());
    outcomes_.pop_front();
    return outcome;
  }

  /// What the worker has reported since the last call, if anything.
  std::optional<News> take_progress(std::size_t worker) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(states_[worker].progress, std::nullopt);
  }

 private:
  struct WorkerState {
    Worker worker;
    std::optional<Bytes> task;
    std::optional<News> progress;
    std::condition_variable_any task_given;
    std::thread thread;
  };

  void run(std::size_t worker) {
    WorkerState& state = states_[worker];
    const std::stop_callback stop_with_job(context_.stop, [this] { ending_.request_stop(); });
    const auto hear = [&](const Progress& progress) {
      const std::scoped_lock lock(mutex_);
      if (!state.progress) state.progress = News{rank_, worker};
      state.progress->share = progress.share.value_or(0);
      state.progress->amount += progress.amount;
    };
    const JobContext context{ending_.get_token(), context_.memory, hear, context_.on_diagnostic};
    tbb::task_arena arena(concurrency_);
    while (const std::optional<Bytes> task = wait_for_task(state)) {
      News outcome{rank_, worker, News::Kind::kAnswer};
      try {
        arena.execute([&] { outcome.answer = state.worker.work(*task, context); });
      } catch (...) {
        outcome.thrown = std::current_exception();
      }
      const News last = take_progress(worker).value_or(News{});
      outcome.share = last.share;
      outcome.amount = last.amount;
      const std::scoped_lock lock(mutex_);
      outcomes_.push_back(std::move(outcome));
      task_ended_.notify_one();
    }
    // What it holds on a GPU is freed by the thread that has selected it.
    state.worker.work = nullptr;
  }

  std::optional<Bytes> wait_for_task(WorkerState& state) {
    std::unique_lock lock(mutex_);
    state.task_given.wait(lock, ending_.get_token(), [&] { return state.task.has_value(); });
    return ending_.stop_requested() ? std::nullopt : std::exchange(state.task, std::nullopt);
  }

  int rank_;
  JobContext context_;
  std::stop_source ending_;
  int concurrency_ = tbb::this_task_arena::max_concurrency();
  std::vector<WorkerState> states_;
  std::mutex mutex_;
  std::condition_variable task_ended_;
  std::deque<News> outcomes_;
};

WorkerPool::WorkerPool(Cluster& cluster, const std::vector<Worker>& workers,
                       const JobContext& context)
    : cluster_(cluster),
      context_(context),
      member_list_(context),
      threads_(std::make_unique<Threads>(workers, cluster.rank(), context)) {
  if (cluster_.leads()) {
    meet_ranks(workers);
  } else {
    cluster_.send(0, kHello, pack(hello_of(workers)));
  }
}

WorkerPool::~WorkerPool() = default;

void WorkerPool::meet_ranks(const std::vector<Worker>& own) {
  std::map<int, Hello> ranks{{0, hello_of(own)}};
  while (std::ssize(ranks) < cluster_.size()) {
    context_.throw_if_stopped();
    if (const std::optional<Message> message = cluster_.receive()) {
      require_present(*message);
      ranks[message->rank] = unpack<Hello>(message->bytes);
    } else {
      cluster_.require_all();
      std::this_thread::sleep_for(poll_interval(last_message_));
    }
  }
  for (const auto& [rank, hello] : ranks) {
    first_member_.push_back(member_list_.size());
    for (const auto& [name, description] : hello) {
      members_.push_back({rank, member_list_.size() - first_member_.back()});
      member_list_.add(name, description);
    }
  }
}

std::string WorkerPool::description() const {
  const std::string ranks = " in " + std::to_string(cluster_.size()) + " ranks";
  return member_list_.description() + (cluster_.size() > 1 ? ranks : "");
}

void WorkerPool::run(Schedule& schedule) {
  idle_.clear();
  for (std::size_t member = 0; member < member_list_.size(); ++member) {
    if (!member_list_.is_lost(member)) idle_.push_back(member);
  }
  hand_out(schedule);
  for (Clock::time_point last_tick = Clock::now(); !schedule.finished();) {
    if (const std::optional<News> news = next_news(); news && hear(*news, schedule)) {
      hand_out(schedule);
      if (schedule.finished()) return;
    }
    context_.throw_if_stopped();
    if (Clock::now() - last_tick < kTick) continue;
    last_tick = Clock::now();
    for (std::size_t state = 0; state < threads_->size(); ++state) {
      if (const std::optional<News> news = threads_->take_progress(state)) hear(*news, schedule);
    }
    if (schedule.replaces_silent_ranks() && heed_silence(schedule)) hand_out(schedule);
    schedule.on_tick();
  }
}

void WorkerPool::hand_out(Schedule& schedule) {
  std::erase_if(idle_, [&](std::size_t index) {
    std::optional<Bytes> task = schedule.next_task(index);
    if (!task) return false;
    Member& member = members_[index];
    member.is_busy = true;
    if (member.rank == 0) {
      threads_->start(member.state, std::move(*task));
    } else {
      cluster_.send(member.rank, kTask, pack(Order{member.state, std::move(*task)}));
    }
    return true;
  });
}

/// Returns whether any member has gone or come back.
bool WorkerPool::heed_silence(Schedule& schedule) {
  bool changed = false;
  for (std::size_t index = 0; index < members_.size(); ++index) {
    Member& member = members_[index];
    const bool is_silent = cluster_.is_silent(member.rank);
    if (is_silent && !member_list_.is_lost(index)) {
      member.is_away = changed = true;
      std::erase(idle_, index);
      member_list_.lose(index, diagnostic_of(DeviceFault(cluster_.silence())));
      if (member.is_busy) schedule.on_loss(index);
    } else if (!is_silent && member.is_away && !member.is_busy) {
      member.is_away = false;
      changed = true;
      member_list_.regain(index);
      idle_.push_back(index);
    }
  }
  return changed;
}

std::optional<WorkerPool::News> WorkerPool::next_news() {
  if (cluster_.size() == 1) return news_of_outcome(kTick);
  if (std::optional<News> news = news_of_outcome(0us)) return news;
  const std::optional<Message> message = cluster_.receive();
  if (!message) return news_of_outcome(poll_interval(last_message_));
  require_present(*message);
  auto news = unpack<News>(message->bytes);
  if (news.kind != News::Kind::kProgress) last_message_ = Clock::now();
  return news;
}

std::optional<WorkerPool::News> WorkerPool::news_of_outcome(std::chrono::microseconds patience) {
  std::optional<News> news = threads_->next_outcome(patience);
  if (!news || !news->thrown) return news;
  try {
    std::rethrow_exception(news->thrown);
  } catch (const DeviceFault& fault) {
    news->kind = News::Kind::kFault;
    news->failure = diagnostic_of(fault);
  } catch (const Stopped&) {
    if (cluster_.leads()) throw;
    return std::nullopt;  // serve() tells the lead
  } catch (const std::exception& error) {
    if (cluster_.leads()) throw;
    news->kind = News::Kind::kFailure;
    news->failure = diagnostic_of(error);
  }
  return news;
}

/// Returns whether a task of the schedule has ended.
bool WorkerPool::hear(const News& news, Schedule& schedule) {
  const std::size_t index = first_member_[news.rank] + news.state;
  Member& member = members_[index];
  member.is_busy = news.kind == News::Kind::kProgress;
  if (member.is_away) {
    member.is_away = news.kind != News::Kind::kFault;
    return false;
  }
  schedule.on_progress(index, news.share, news.amount);
  if (member.is_busy) return false;
  if (news.kind == News::Kind::kFailure) {
    throw Failure(news.failure.place.source.empty() ? news.failure.at({member_list_.name(index)})
                                                    : news.failure);
  }
  if (news.kind == News::Kind::kFault) {
    member_list_.lose(index, news.failure);
    schedule.on_loss(index);
  } else {
    schedule.on_answer(index, news.answer);
    idle_.push_back(index);
  }
  return true;
}

void WorkerPool::serve() {
  const auto tell = [&](const std::optional<News>& news) {
    if (news) cluster_.send(0, kNews, pack(*news));
    return news.has_value();
  };
  bool told_of_stop = false;
  for (Clock::time_point last_progress = Clock::now();;) {
    if (const std::optional<Message> message = cluster_.receive()) {
      if (message->tag == Cluster::kLeft) return;
      auto [state, task] = unpack<Order>(message->bytes);
      threads_->start(state, std::move(task));
    } else if (tell(news_of_outcome(poll_interval(last_message_)))) {
      last_message_ = Clock::now();
    }
    if (context_.stop.stop_requested() && !std::exchange(told_of_stop, true))
      cluster_.send(0, kStop, {});
    if (Clock::now() - last_progress < kProgressInterval) continue;
    last_progress = Clock::now();
    for (std::size_t state = 0; state < threads_->size(); ++state)
      tell(threads_->take_progress(state));
  }
}

}  // namespace gridmate
