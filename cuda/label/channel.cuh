#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "cuda/runtime.cuh"

namespace gridmate::cuda {

/// A stream with a block of device memory, whose front part is mirrored in pinned host memory.
/// While one channel copies, another computes, and the host fills a third.
class Channel {
 public:
  /// An array within the block.
  template <class T>
  struct Array {
    std::size_t offset;
    std::size_t count;
  };

  /// Places arrays one after another.
  class Layout {
   public:
    static constexpr std::size_t kAlignment = 128;

    template <class T>
    Array<T> add(std::size_t count) {
      const Array<T> array{size_, count};
      size_ += (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
      return array;
    }

    std::size_t size() const { return size_; }

   private:
    std::size_t size_ = 0;
  };

  explicit Channel(const Device& device) : stream_(device) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() { cudaStreamSynchronize(stream_); }  // after a failure, copies may still be under way

  const Stream& stream() const { return stream_; }

  /// Makes room while the channel is idle, with some to spare up to `limit`. Contents are lost.
  void reserve(std::size_t mirrored_bytes, std::size_t device_bytes, std::size_t limit) {
    const auto roomy = [limit](std::size_t bytes) {
      return std::max(bytes, std::min(bytes + bytes / 4, limit));
    };
    if (host_.size() < mirrored_bytes) host_.reserve(roomy(mirrored_bytes));
    if (device_.size() < device_bytes) {
      device_ = {};
      device_ = DeviceBuffer<std::byte>(roomy(device_bytes), stream_);
    }
  }

  template <class T>
  T* on_host(Array<T> array) const {
    return reinterpret_cast<T*>(host_.data() + array.offset);
  }

  template <class T>
  T* on_device(Array<T> array) const {
    return array.count == 0 ? nullptr : reinterpret_cast<T*>(device_.data() + array.offset);
  }

  void upload(std::size_t begin, std::size_t end) const {
    copy_async(device_.data() + begin, host_.data() + begin, end - begin, stream_);
  }

  void download(std::size_t begin, std::size_t end) const {
    copy_async(host_.data() + begin, device_.data() + begin, end - begin, stream_);
  }

 private:
  Stream stream_;
  PinnedBuffer<std::byte> host_;
  DeviceBuffer<std::byte> device_;
};

/// Lends channels to threads, which wait when all are out.
class ChannelPool {
 public:
  ChannelPool(const Device& device, std::size_t count) : device_(device), unmade_(count) {}

  /// Calls `work(channel)`. A channel whose work throws is replaced, since its state is unknown.
  template <class Work>
  void with_channel(Work&& work) {
    std::unique_ptr<Channel> channel = borrow();
    try {
      if (!channel) channel = std::make_unique<Channel>(device_);
      work(*channel);
    } catch (...) {
      channel.reset();
      give_back(nullptr);
      throw;
    }
    give_back(std::move(channel));
  }

 private:
  /// Null stands for the right to make one.
  std::unique_ptr<Channel> borrow() {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [this] { return !idle_.empty() || unmade_ > 0; });
    if (idle_.empty()) {
      --unmade_;
      return nullptr;
    }
    std::unique_ptr<Channel> channel = std::move(idle_.back());
    idle_.pop_back();
    return channel;
  }

  void give_back(std::unique_ptr<Channel> channel) {
    const std::scoped_lock lock(mutex_);
    if (channel) {
      idle_.push_back(std::move(channel));
    } else {
      ++unmade_;
    }
    returned_.notify_one();
  }

  Device device_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<Channel>> idle_;
  std::size_t unmade_;
};

}  // namespace gridmate::cuda
