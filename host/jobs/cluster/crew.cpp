#include "host/jobs/cluster/crew.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "host/jobs/cluster/stop.hpp"
#include "host/jobs/cluster/wire.hpp"

namespace gridmate::jobs {
namespace {

using namespace std::chrono_literals;

constexpr auto kTick = 100ms;
constexpr auto kProgressInterval = 1s;  ///< between ranks

enum Tag { kHello = Cluster::kLeft + 1, kTask, kNews, kStop };

struct Hello {
  std::vector<std::string> names;
  std::vector<std::string> descriptions;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(names, descriptions);
  }
};

struct Task {
  std::size_t seat = 0;
  Bytes bytes;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(seat, bytes);
  }
};

std::vector<Crew::Member> members_of(const std::vector<Worker>& workers, int rank) {
  std::vector<Crew::Member> members;
  members.reserve(workers.size());
  for (const Worker& worker : workers)
    members.push_back({worker.name, worker.description, rank, members.size()});
  return members;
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
struct Crew::News {
  enum class Kind { kProgress, kAnswer, kFault, kFailure };

  int rank = 0;
  std::size_t seat = 0;
  Kind kind = Kind::kProgress;
  WorkerThreads::Advance advance;
  Bytes bytes;  ///< the answer, or what went wrong

  template <class Archive>
  void serialize(Archive& archive) {
    archive(rank, seat, kind, advance.share, advance.amount, bytes);
  }
};

Crew::Crew(Cluster& cluster, std::vector<Worker> workers, MessageSink warn)
    : cluster_(cluster),
      warn_(std::move(warn)),
      members_(members_of(workers, cluster.rank())),
      threads_(std::move(workers)) {
  if (cluster_.leads()) {
    meet_ranks();
    return;
  }
  Hello hello;
  for (const Member& member : members_) {
    hello.names.push_back(member.name);
    hello.descriptions.push_back(member.description);
  }
  cluster_.send(0, kHello, pack(hello));
}

void Crew::meet_ranks() {
  for (int met = 1; met < cluster_.size();) {
    throw_if_stopped();
    const std::optional<Message> message = cluster_.receive();
    if (!message) {
      std::this_thread::sleep_for(poll_interval(last_message_));
      continue;
    }
    require_present(*message);
    const auto hello = unpack<Hello>(message->bytes);
    for (std::size_t seat = 0; seat < hello.names.size(); ++seat)
      members_.push_back({hello.names[seat], hello.descriptions[seat], message->rank, seat});
    ++met;
  }
  std::ranges::stable_sort(members_, {}, &Member::rank);
  for (int rank = 0; rank < cluster_.size(); ++rank) {
    first_member_.push_back(std::ranges::lower_bound(members_, rank, {}, &Member::rank) -
                            members_.begin());
  }
}

std::string Crew::description() const {
  std::map<std::string, int> kinds;
  for (const Member& member : members_) kinds[member.description] += member.lost ? 0 : 1;
  std::string text;
  for (const auto& [kind, count] : kinds) {
    if (count == 0) continue;
    text += (text.empty() ? "" : ", ") + (count > 1 ? std::to_string(count) + " x " : "") + kind;
  }
  return cluster_.size() > 1 ? text + " in " + std::to_string(cluster_.size()) + " ranks" : text;
}

void Crew::run(Schedule& schedule) {
  std::vector<std::size_t> idle;
  for (std::size_t member = 0; member < members_.size(); ++member) {
    if (!members_[member].lost) idle.push_back(member);
  }
  hand_out(schedule, idle);
  for (Clock::time_point last_tick = Clock::now(); !schedule.finished();) {
    if (const std::optional<News> news = next_news(); news && hear(*news, schedule)) {
      const std::size_t member = first_member_[news->rank] + news->seat;
      if (!members_[member].lost) idle.push_back(member);
      hand_out(schedule, idle);
      if (schedule.finished()) return;
    }
    throw_if_stopped();
    if (Clock::now() - last_tick < kTick) continue;
    last_tick = Clock::now();
    for (std::size_t seat = 0; seat < threads_.size(); ++seat) {
      if (const std::optional<News> news = news_of_progress(seat)) hear(*news, schedule);
    }
    schedule.on_tick();
  }
}

void Crew::hand_out(Schedule& schedule, std::vector<std::size_t>& idle) {
  std::erase_if(idle, [&](std::size_t index) {
    std::optional<Bytes> task = schedule.next_task(index);
    if (!task) return false;
    Member& member = members_[index];
    member.busy = true;
    if (member.rank == 0) {
      threads_.start(member.seat, std::move(*task));
    } else {
      cluster_.send(member.rank, kTask, pack(Task{member.seat, std::move(*task)}));
    }
    return true;
  });
}

std::optional<Crew::News> Crew::next_news() {
  if (cluster_.size() == 1) return news_of_outcome(kTick);
  if (std::optional<News> news = news_of_outcome(0us)) return news;
  const std::optional<Message> message = cluster_.receive();
  if (!message) return news_of_outcome(poll_interval(last_message_));
  require_present(*message);
  auto news = unpack<News>(message->bytes);
  if (news.kind != News::Kind::kProgress) last_message_ = Clock::now();
  return news;
}

std::optional<Crew::News> Crew::news_of_outcome(std::chrono::microseconds patience) {
  std::optional<WorkerThreads::Outcome> outcome = threads_.next_outcome(patience);
  if (!outcome) return std::nullopt;
  News news{cluster_.rank(), outcome->worker, News::Kind::kAnswer,
            threads_.take_advance(outcome->worker).value_or(WorkerThreads::Advance{}),
            std::move(outcome->answer)};
  try {
    if (outcome->failure) std::rethrow_exception(outcome->failure);
  } catch (const DeviceFault& fault) {
    news.kind = News::Kind::kFault;
    news.bytes = fault.what();
  } catch (const Stopped&) {
    if (cluster_.leads()) throw;
    return std::nullopt;  // serve() tells the lead
  } catch (const std::exception& error) {
    if (cluster_.leads()) throw;
    news.kind = News::Kind::kFailure;
    news.bytes = error.what();
  }
  return news;
}

std::optional<Crew::News> Crew::news_of_progress(std::size_t seat) {
  const std::optional<WorkerThreads::Advance> advance = threads_.take_advance(seat);
  if (!advance) return std::nullopt;
  return News{cluster_.rank(), seat, News::Kind::kProgress, *advance};
}

/// Returns whether the task has ended.
bool Crew::hear(const News& news, Schedule& schedule) {
  const std::size_t index = first_member_[news.rank] + news.seat;
  Member& member = members_[index];
  schedule.on_progress(index, news.advance.share, news.advance.amount);
  if (news.kind == News::Kind::kProgress) return false;
  member.busy = false;
  if (news.kind == News::Kind::kFailure) throw Error(member.name + ": " + news.bytes);
  if (news.kind == News::Kind::kFault) {
    const bool named = news.bytes.starts_with(member.name);  // as by a worker of several devices
    lose(member, named ? news.bytes : member.name + ": " + news.bytes);
    schedule.on_loss(index);
  } else {
    schedule.on_answer(index, news.bytes);
  }
  return true;
}

void Crew::lose(Member& member, const std::string& fault) {
  member.lost = true;
  if (std::ranges::all_of(members_, &Member::lost)) throw DeviceFault(fault);
  warn_(fault + "; its work goes to the other devices");
}

void Crew::serve() {
  const auto tell = [&](const std::optional<News>& news) {
    if (news) cluster_.send(0, kNews, pack(*news));
    return news.has_value();
  };
  bool told_of_stop = false;
  for (Clock::time_point last_progress = Clock::now();;) {
    if (const std::optional<Message> message = cluster_.receive()) {
      if (message->tag == Cluster::kLeft) return;
      auto task = unpack<Task>(message->bytes);
      threads_.start(task.seat, std::move(task.bytes));
    } else if (tell(news_of_outcome(poll_interval(last_message_)))) {
      last_message_ = Clock::now();
    }
    if (stop_requested() && !std::exchange(told_of_stop, true)) cluster_.send(0, kStop, {});
    if (Clock::now() - last_progress < kProgressInterval) continue;
    last_progress = Clock::now();
    for (std::size_t seat = 0; seat < threads_.size(); ++seat) tell(news_of_progress(seat));
  }
}

}  // namespace gridmate::jobs
