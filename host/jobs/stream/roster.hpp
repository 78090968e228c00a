#pragma once

// Which device of a pool gets the next piece of work.

#include <deque>
#include <mutex>

#include "core/error.hpp"
#include "host/jobs/stream/gpu_pool.hpp"

namespace gridmate::jobs {

/// The engines of one device, each made by the first thread that needs it.
class Engines {
 public:
  explicit Engines(std::function<std::unique_ptr<Backend>()> open) : open_(std::move(open)) {}

  LabelEngine& labeller() { return *made(labeller_, &Backend::label_engine); }
  SearchEngine& searcher() { return *made(searcher_, &Backend::search_engine); }
  PerftEngine& counter() { return *made(counter_, &Backend::perft_engine); }
  StreamEngine* streamer() { return made(streamer_, &Backend::stream_engine); }

  std::mutex counting;  ///< a PerftEngine serves one thread at a time

 private:
  template <class Engine>
  Engine* made(std::unique_ptr<Engine>& engine, std::unique_ptr<Engine> (Backend::*make)()) {
    const std::scoped_lock lock(mutex_);
    if (!backend_) backend_ = open_();
    if (!engine) engine = (*backend_.*make)();
    return engine.get();
  }

  std::function<std::unique_ptr<Backend>()> open_;
  std::mutex mutex_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<LabelEngine> labeller_;
  std::unique_ptr<SearchEngine> searcher_;
  std::unique_ptr<PerftEngine> counter_;
  std::unique_ptr<StreamEngine> streamer_;
};

class GpuPool::Roster {
 public:
  struct Seat {
    explicit Seat(Member member)
        : name(std::move(member.name)),
          description(std::move(member.description)),
          engines(std::move(member.open)) {}

    std::string name;
    std::string description;
    Engines engines;
    bool lost = false;
    int guests = 0;
    std::uint64_t last_entry = 0;
  };

  struct Leave {
    Roster* roster;
    void operator()(Seat* seat) const;
  };

  /// The device counts as that much busier while this lives.
  using Stay = std::unique_ptr<Seat, Leave>;

  Roster(std::vector<Member> members, MessageSink warn);

  std::size_t size() const { return seats_.size(); }
  std::string description();

  /// At the least busy device. Throws if all are lost.
  Stay enter();

  /// Tells this thread's Visit who has answered.
  static void note_answer(const Seat& seat);

  void lose(Seat& seat, const DeviceFault& fault);

  /// What `ask(engines)` gives on the first device that does not fault.
  template <class Ask>
  auto ask_any(Ask ask) {
    for (;;) {
      const Stay seat = enter();
      try {
        auto answer = ask(seat->engines);
        note_answer(*seat);
        return answer;
      } catch (const DeviceFault& fault) {
        lose(*seat, fault);
      }
    }
  }

 private:
  MessageSink warn_;
  std::mutex mutex_;
  std::deque<Seat> seats_;
  std::uint64_t entries_ = 0;
  std::string last_fault_;
};

}  // namespace gridmate::jobs
