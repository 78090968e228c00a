#include <fmt/core.h>

#include <algorithm>

#include "host/bench/measure/stopwatch.hpp"
#include "host/bench/measure/trials.hpp"

namespace gridmate::jobs::bench {
namespace {

/// A block stays for the whole run, and must leave the engines their memory.
constexpr std::size_t kMostOfFreeMemoryIsOneIn = 16;
constexpr std::size_t kAlwaysFits = std::size_t{64} << 10;

}  // namespace

Trial prepare_copy(Rig& rig, std::uint64_t kibibytes) {
  const std::uint64_t bytes = kibibytes << 10;
  if (bytes > std::max(kAlwaysFits, rig.memory->free_bytes() / kMostOfFreeMemoryIsOneIn)) return {};
  const std::shared_ptr<MemoryBlock> block = rig.memory->allocate(bytes / sizeof(std::uint64_t));
  return [block, bytes, pattern = Pattern{}]() mutable {
    pattern.mask = ~pattern[1];  // or a copy that did nothing would find the last one's words
    const std::span<std::uint64_t> words = block->mirror();
    for (std::size_t index = 0; index < words.size(); ++index) words[index] = pattern[index];
    const Stopwatch watch;
    block->upload();
    const Timing timing{bytes, watch.seconds()};

    std::ranges::fill(words, 0);
    block->download();
    for (std::size_t index = 0; index < words.size(); ++index) {
      if (words[index] == pattern[index]) continue;
      throw WrongAnswer(fmt::format("word {} went as {:016x} and came back as {:016x}", index,
                                    pattern[index], words[index]));
    }
    return timing;
  };
}

}  // namespace gridmate::jobs::bench
