#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "host/jobs/backends.hpp"
#include "host/jobs/message_sink.hpp"

namespace gridmate::jobs {

/// Several devices as one backend for a stream of records. Each call goes to the least busy, which
/// is opened when it is first needed. One that faults is dropped with a warning, and another
/// repeats the call. The fault of the last is thrown.
class GpuPool final : public Backend {
 public:
  struct Member {
    std::string name;
    std::string description;
    std::function<std::unique_ptr<Backend>()> open;
  };

  /// `devices` are those of choose_devices(), so they may be just the CPU. `warn` is called on any
  /// thread, one at a time.
  GpuPool(const std::vector<Device>& devices, MessageSink warn);
  GpuPool(std::vector<Member> members, MessageSink warn);

  /// Of those that are left, as in "2 x cuda (NVIDIA H100)".
  std::string description() const override;

  std::unique_ptr<LabelEngine> label_engine() override;
  std::unique_ptr<SearchEngine> search_engine() override;

  /// A batch stays on one device. If that faults, another does again all that was asked of it.
  std::unique_ptr<StreamEngine> stream_engine() override;

  /// Each call goes to one device, whole: it is for many small trees.
  std::unique_ptr<PerftEngine> perft_engine() override;

  class Roster;

  /// While it lives, the calls that its thread makes to a pool stay on one device, unless that
  /// faults. So a wrong answer can be laid at a device's door.
  class Visit {
   public:
    Visit();
    ~Visit();
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;

    /// The names of those that have answered, in order.
    const std::vector<std::string>& devices() const { return devices_; }

   private:
    friend Roster;

    Visit* outer_;
    std::vector<std::string> devices_;
  };

 private:
  std::shared_ptr<Roster> roster_;  ///< shared with the engines
};

}  // namespace gridmate::jobs
