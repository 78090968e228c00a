#pragma once

#include <sys/mman.h>
#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include "core/diagnostic.hpp"

namespace gridmate::cpu {

/// Zeroed pages straight from the system. Those that are never touched cost nothing.
class Pages {
 public:
  explicit Pages(std::size_t bytes);

  void* data() const { return pages_.get(); }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(void* pages) const;
  };

  std::unique_ptr<void, Unmap> pages_;
};

/// A large array of a plain type whose elements start as zero bits.
template <class T>
class PageArray {
 public:
  explicit PageArray(std::size_t size) : pages_(size * sizeof(T)) {}

  T* data() const { return static_cast<T*>(pages_.data()); }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  Pages pages_;
};

inline Pages::Pages(std::size_t bytes) {
  constexpr std::size_t kWorthHugePages = std::size_t{4} << 20;
  bytes = std::max<std::size_t>(bytes, 1);
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    throw Failure("cannot allocate " + std::to_string(bytes >> 20) + " MiB: lower " +
                  kMemoryOption);
  }
  pages_ = {pages, Unmap{bytes}};
  // Only advice: random probes miss the TLB far less with huge pages, but work without them.
  if (bytes >= kWorthHugePages) madvise(pages, bytes, MADV_HUGEPAGE);
}

inline void Pages::Unmap::operator()(void* pages) const { munmap(pages, bytes); }

}  // namespace gridmate::cpu
