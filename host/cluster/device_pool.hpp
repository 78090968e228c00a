#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "core/engines/backend.hpp"
#include "host/cluster/devices.hpp"
#include "host/cluster/member_list.hpp"

namespace gridmate {

/// The engines of one device, each made by the first thread that needs it.
class Engines {
 public:
  using Open = std::function<std::unique_ptr<Backend>()>;

  explicit Engines(Open open) : open_(std::move(open)) {}
  explicit Engines(const Device& device) : open_([device] { return device.open(); }) {}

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

  Open open_;
  std::mutex mutex_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<LabelEngine> labeller_;
  std::unique_ptr<SearchEngine> searcher_;
  std::unique_ptr<PerftEngine> counter_;
  std::unique_ptr<StreamEngine> streamer_;
};

/// Several devices as one backend for a stream of records. Each call goes to the least busy, and
/// another repeats the call of one that faults. It must outlive the use of its engines.
class DevicePool final : public Backend {
 public:
  /// `devices` are those of choose_devices(), so they may be just the CPU.
  DevicePool(const std::vector<Device>& devices, const JobContext& context);

  void add(std::string name, std::string description, Engines::Open open);

  std::string description() const override { return member_list_.description(); }
  std::unique_ptr<LabelEngine> label_engine() override;
  std::unique_ptr<SearchEngine> search_engine() override;

  /// A chunk stays on one device. If that faults, another does again all that was asked of it.
  std::unique_ptr<StreamEngine> stream_engine() override;

  /// Each call goes to one device, whole: it is for many small trees.
  std::unique_ptr<PerftEngine> perft_engine() override;

  /// What `ask(engines)` gives on the first device that does not fault.
  template <class Ask>
  auto ask_any(Ask ask) {
    return member_list_.ask_any([&](std::size_t device) { return ask(engines_[device]); });
  }

 private:
  class Chunk;
  class Streamer;

  MemberList member_list_;
  std::deque<Engines> engines_;
};

}  // namespace gridmate
