#pragma once

// Ranks as threads of one process, on links that can be cut.

#include <algorithm>
#include <deque>
#include <functional>
#include <mutex>

#include "host/cluster/cluster.hpp"

namespace gridmate::test {

class Network {
 public:
  explicit Network(int size) : size_(size) {}

  /// A rank is silent after a fifth of a second.
  void join(Cluster& cluster, int rank, const JobContext& context) {
    cluster.join(std::make_unique<End>(*this, rank), std::vector<std::string>(size_, "node"),
                 context, std::chrono::milliseconds(200));
  }

  /// What goes to and from the rank is held back, once it has been sent so many tasks.
  void cut(int rank, int tasks) {
    const std::scoped_lock lock(mutex_);
    cut_rank_ = rank;
    tasks_before_cut_ = tasks;
  }

  void mend() { cut(-1, 0); }

 private:
  class End final : public Transport {
   public:
    End(Network& network, int rank) : network_(network), rank_(rank) {}

    std::string library() const override { return "threads"; }
    int rank() const override { return rank_; }
    int size() const override { return network_.size_; }
    void split(int /*group*/) override {}
    void abort(int /*status*/) override {}

    /// As if some rank never called it.
    std::vector<Bytes> gather(const Bytes& /*mine*/, const std::function<void()>& wait) override {
      for (;;) wait();
    }

    void send(int rank, int tag, Bytes bytes) override {
      network_.post(rank, {rank_, tag, std::move(bytes)});
    }
    std::optional<Message> receive() override { return network_.fetch(rank_); }

   private:
    Network& network_;
    int rank_;
  };

  void post(int to, Message message) {
    const std::scoped_lock lock(mutex_);
    under_way_.emplace_back(to, std::move(message));
  }

  std::optional<Message> fetch(int rank) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(under_way_, [&](const auto& letter) {
      const bool is_held =
          tasks_before_cut_ <= 0 && (rank == cut_rank_ || letter.second.rank == cut_rank_);
      return letter.first == rank && !is_held;
    });
    if (found == under_way_.end()) return std::nullopt;
    Message message = std::move(found->second);
    under_way_.erase(found);
    if (rank == cut_rank_ && message.tag > Cluster::kLeft) --tasks_before_cut_;
    return message;
  }

  int size_;
  std::mutex mutex_;
  std::deque<std::pair<int, Message>> under_way_;
  int cut_rank_ = -1;
  int tasks_before_cut_ = 0;
};

}  // namespace gridmate::test
