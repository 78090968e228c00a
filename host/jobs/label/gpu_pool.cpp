#include "host/jobs/label/gpu_pool.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "core/error.hpp"

namespace gridmate::jobs {
namespace {

thread_local GpuPool::Visit* current_visit = nullptr;

/// The engines of one device, each made by the first thread that needs it.
class Engines {
 public:
  explicit Engines(std::function<std::unique_ptr<Backend>()> open) : open_(std::move(open)) {}

  LabelEngine& labeller() { return made(labeller_, &Backend::label_engine); }
  SearchEngine& searcher() { return made(searcher_, &Backend::search_engine); }

 private:
  template <class Engine>
  Engine& made(std::unique_ptr<Engine>& engine, std::unique_ptr<Engine> (Backend::*make)()) {
    const std::scoped_lock lock(mutex_);
    if (!backend_) backend_ = open_();
    if (!engine) engine = (*backend_.*make)();
    return *engine;
  }

  std::function<std::unique_ptr<Backend>()> open_;
  std::mutex mutex_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<LabelEngine> labeller_;
  std::unique_ptr<SearchEngine> searcher_;
};

std::vector<GpuPool::Member> members_of(const std::vector<Device>& devices) {
  std::vector<GpuPool::Member> members;
  members.reserve(devices.size());
  for (const Device& device : devices) {
    members.push_back({device.name, device.description(), [device] { return device.open(); }});
  }
  return members;
}

}  // namespace

class GpuPool::Roster {
 public:
  Roster(std::vector<Member> members, MessageSink warn) : warn_(std::move(warn)) {
    for (Member& member : members) seats_.emplace_back(std::move(member));
  }

  /// What `ask(engines)` gives on the first device that does not fault.
  template <class Ask>
  auto ask_any(Ask ask) {
    for (;;) {
      const std::unique_ptr<Seat, Leave> seat(&enter(), Leave{mutex_});
      try {
        auto answer = ask(seat->engines);
        if (current_visit != nullptr && !is_visited(*seat)) {
          current_visit->devices_.push_back(seat->name);
        }
        return answer;
      } catch (const DeviceFault& fault) {
        lose(*seat, fault);
      }
    }
  }

  std::string description() {
    const std::scoped_lock lock(mutex_);
    std::map<std::string, int> kinds;
    for (const Seat& seat : seats_) {
      if (!seat.lost) ++kinds[seat.description];
    }
    std::string text;
    for (const auto& [kind, count] : kinds) {
      text += (text.empty() ? "" : ", ") + (count > 1 ? std::to_string(count) + " x " : "") + kind;
    }
    return text;
  }

 private:
  struct Seat {
    explicit Seat(Member member)
        : name(std::move(member.name)),
          description(std::move(member.description)),
          engines(std::move(member.open)) {}

    std::string name;
    std::string description;
    Engines engines;
    bool lost = false;
    int calls_under_way = 0;
    std::uint64_t last_call = 0;
  };

  struct Leave {
    std::mutex& mutex;

    void operator()(Seat* seat) const {
      const std::scoped_lock lock(mutex);
      --seat->calls_under_way;
    }
  };

  static bool is_visited(const Seat& seat) {
    return current_visit != nullptr && std::ranges::count(current_visit->devices_, seat.name) > 0;
  }

  Seat& enter() {
    const std::scoped_lock lock(mutex_);
    Seat& seat = *std::ranges::min_element(seats_, {}, [](const Seat& s) {
      return std::tuple(s.lost, !is_visited(s), s.calls_under_way, s.last_call);
    });
    if (seat.lost) throw DeviceFault(last_fault_);
    ++seat.calls_under_way;
    seat.last_call = ++calls_;
    return seat;
  }

  void lose(Seat& seat, const DeviceFault& fault) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(seat.lost, true)) return;
    last_fault_ = seat.name + ": " + fault.what();
    if (warn_ && !std::ranges::all_of(seats_, &Seat::lost)) {
      warn_(last_fault_ + "; its work goes to the other devices");
    }
  }

  MessageSink warn_;
  std::mutex mutex_;
  std::deque<Seat> seats_;
  std::uint64_t calls_ = 0;
  std::string last_fault_;
};

namespace {

class PooledEngine final : public LabelEngine, public SearchEngine {
 public:
  explicit PooledEngine(std::shared_ptr<GpuPool::Roster> roster) : roster_(std::move(roster)) {}

  std::size_t batch_bytes() const override {
    return roster_->ask_any([](Engines& one) { return one.labeller().batch_bytes(); });
  }

  std::vector<Labels> label(std::span<const Position> positions) override {
    return roster_->ask_any([&](Engines& one) { return one.labeller().label(positions); });
  }

  std::vector<Replay> replay(const Games& games, Plies* plies) override {
    return roster_->ask_any([&](Engines& one) { return one.labeller().replay(games, plies); });
  }

  std::vector<Screening> screen(std::span<const Position> positions) override {
    return roster_->ask_any([&](Engines& one) { return one.searcher().screen(positions); });
  }

  std::vector<ForcedMate> find_mates(std::span<const Position> positions, int max_moves,
                                     const Pulse& pulse) override {
    return roster_->ask_any(
        [&](Engines& one) { return one.searcher().find_mates(positions, max_moves, pulse); });
  }

 private:
  std::shared_ptr<GpuPool::Roster> roster_;
};

}  // namespace

GpuPool::GpuPool(const std::vector<Device>& devices, MessageSink warn)
    : GpuPool(members_of(devices), std::move(warn)) {}

GpuPool::GpuPool(std::vector<Member> members, MessageSink warn) {
  if (members.empty()) throw Error("a pool needs a device");
  roster_ = std::make_shared<Roster>(std::move(members), std::move(warn));
}

std::string GpuPool::description() const { return roster_->description(); }

std::unique_ptr<LabelEngine> GpuPool::label_engine() {
  return std::make_unique<PooledEngine>(roster_);
}

std::unique_ptr<SearchEngine> GpuPool::search_engine() {
  return std::make_unique<PooledEngine>(roster_);
}

std::unique_ptr<PerftEngine> GpuPool::perft_engine() { throw Error("a pool of GPUs only labels"); }

GpuPool::Visit::Visit() : outer_(std::exchange(current_visit, this)) {}

GpuPool::Visit::~Visit() { current_visit = outer_; }

}  // namespace gridmate::jobs
