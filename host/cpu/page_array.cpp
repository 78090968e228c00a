#include "host/cpu/page_array.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <string>

#include "core/diagnostic.hpp"

namespace gridmate::cpu {

Pages::Pages(std::size_t bytes) {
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

void Pages::Unmap::operator()(void* pages) const { munmap(pages, bytes); }

}  // namespace gridmate::cpu
