#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "host/system/job_context.hpp"

namespace gridmate {

/// Who works on a job, how busy each is, and who has faulted. The rule of failover is here alone:
/// for a WorkerPool, which hands tasks to the workers of all ranks, and for a DevicePool, which
/// spreads the calls of one process. Any thread may use it once all have been added.
class MemberList {
 public:
  explicit MemberList(JobContext context) : context_(std::move(context)) {}

  /// `name` is as in "node7/gpu1", and `description` as in "cuda (NVIDIA H100)".
  void add(std::string name, std::string description);

  std::size_t size() const { return members_.size(); }
  const std::string& name(std::size_t member) const { return members_[member].name; }
  bool is_lost(std::size_t member) const;
  std::size_t working() const;  ///< how many are not

  /// Of those that are left, as in "2 x cuda (NVIDIA H100)".
  std::string description() const;

  /// Drops a member with a warning. The fault of the last is thrown.
  void lose(std::size_t member, Diagnostic fault);

  /// Takes a lost member back, and says so.
  void regain(std::size_t member);

  /// A member counts as that much busier while this lives.
  class Busy {
   public:
    /// With the least busy. Throws if all are lost.
    explicit Busy(MemberList& member_list);
    ~Busy();

    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;

    std::size_t member() const { return member_; }

    /// Tells this thread's Pin who has answered.
    void note_answer() const;

   private:
    MemberList& member_list_;
    std::size_t member_;
  };

  /// What `ask(member)` gives for the first member that does not fault.
  template <class Ask>
  auto ask_any(Ask ask) {
    for (;;) {
      const Busy busy(*this);
      try {
        auto answer = ask(busy.member());
        busy.note_answer();
        return answer;
      } catch (const DeviceFault& fault) {
        lose(busy.member(), diagnostic_of(fault));
      }
    }
  }

  /// While it lives, its thread stays with one member, unless that faults. So a wrong answer can be
  /// laid at a device's door.
  class Pin {
   public:
    Pin();
    ~Pin();

    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;

    /// The names of those that have answered, in order.
    const std::vector<std::string>& devices() const { return devices_; }

   private:
    friend Busy;
    Pin* outer_;
    std::vector<std::string> devices_;
  };

 private:
  struct Member {
    std::string name;
    std::string description;
    bool lost = false;
    int open_calls = 0;
    std::uint64_t last_call = 0;
  };

  JobContext context_;
  mutable std::mutex mutex_;
  std::vector<Member> members_;
  std::size_t lost_ = 0;
  std::uint64_t calls_ = 0;
  Diagnostic last_fault_;
};

}  // namespace gridmate
