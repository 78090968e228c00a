#pragma once

#include <sys/mman.h>
#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include "core/diagnostic.hpp"

namespace gridmate::cpu {

/// A large array of a plain type, in zeroed pages straight from the system. Those that are never
/// touched cost nothing.
template <class T>
class PageArray {
 public:
  explicit PageArray(std::size_t size) {
    constexpr std::size_t kWorthHugePages = std::size_t{4} << 20;
    const std::size_t bytes = std::max<std::size_t>(size * sizeof(T), 1);
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
      throw Failure("cannot allocate " + std::to_string(bytes >> 20) + " MiB: lower " +
                    kMemoryOption);
    }
    pages_ = {static_cast<T*>(pages), Unmap{bytes}};
    // Only advice: random probes miss the TLB far less with huge pages, but work without them.
    if (bytes >= kWorthHugePages) madvise(pages, bytes, MADV_HUGEPAGE);
  }

  T* data() const { return pages_.get(); }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(T* pages) const { munmap(pages, bytes); }
  };

  std::unique_ptr<T, Unmap> pages_;
};

}  // namespace gridmate::cpu
