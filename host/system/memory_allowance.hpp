#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace gridmate::system {

/// Bytes that threads borrow for a while. They are served in turn, so a large loan is not starved.
class MemoryAllowance {
 public:
  explicit MemoryAllowance(std::size_t bytes) : bytes_(bytes), free_(bytes) {}

  std::size_t bytes() const { return bytes_; }

  class Loan {
   public:
    /// Waits until that much is free. It must not be more than there is in all.
    Loan(MemoryAllowance& lender, std::size_t bytes) : lender_(lender), bytes_(bytes) {
      const std::scoped_lock turn(lender.queue_);
      std::unique_lock lock(lender.mutex_);
      lender.returned_.wait(lock, [&] { return lender.free_ >= bytes; });
      lender.free_ -= bytes;
    }

    ~Loan() {
      const std::scoped_lock lock(lender_.mutex_);
      lender_.free_ += bytes_;
      lender_.returned_.notify_one();
    }

    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;

   private:
    MemoryAllowance& lender_;
    std::size_t bytes_;
  };

 private:
  std::size_t bytes_;
  std::mutex queue_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::size_t free_;
};

}  // namespace gridmate::system
