// The trials that need no chess: copies, the memory and the clock.

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "host/bench/measure/trials.hpp"
#include "host/bench/measure/units.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::jobs::bench {
namespace {

/// A block stays for the whole run, and must leave the engines their memory.
constexpr std::size_t kMostOfFreeMemoryIsOneIn = 16;
constexpr std::size_t kAlwaysFits = std::size_t{64} << 10;

/// Null if there is no room.
std::shared_ptr<MemoryBlock> block_in(MemoryProbe& memory, std::uint64_t bytes) {
  if (bytes > std::max(kAlwaysFits, memory.free_bytes() / kMostOfFreeMemoryIsOneIn)) return nullptr;
  return memory.allocate(bytes / sizeof(std::uint64_t));
}

/// So that a reader could make its words again.
std::string describe(const Pattern& pattern, std::size_t words) {
  return fmt::format("{} words, the nth of which is ({} + n) * {:#x} ^ {:#x}", words, pattern.first,
                     Pattern{}[1], pattern.mask);
}

void check_words(std::span<const std::uint64_t> words, const Pattern& pattern) {
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (words[index] == pattern[index]) continue;
    const std::string went = fmt::format("{:016x}", pattern[index]);
    const std::string came = fmt::format("{:016x}", words[index]);
    throw WrongAnswer(fmt::format("word {} went as {} and came back as {}", index, went, came),
                      {describe(pattern, words.size()), went, came});
  }
}

template <class Copy>
double seconds_for(const Copy& copy) {
  const Stopwatch watch;
  copy();
  return watch.seconds();
}

/// `copy(pattern)` takes those words to the mirror of `last`, and gives the seconds that count.
template <class Copy>
Trial copy_trial(std::shared_ptr<MemoryBlock> last, std::uint64_t bytes, Copy copy) {
  return [last = std::move(last), bytes, copy, pattern = Pattern{}]() mutable {
    pattern.mask = ~pattern[1];  // or a copy that did nothing would find the last one's words
    const Timing timing{bytes, copy(pattern)};
    check_words(last->mirror(), pattern);
    return timing;
  };
}

constexpr std::size_t kWordBytes = sizeof(std::uint64_t);
constexpr std::size_t kLeastBlockWords = (std::size_t{2} << 20) / kWordBytes;
constexpr std::size_t kMostBlockWords = (std::size_t{256} << 20) / kWordBytes;
constexpr int kSweeps = 4;  ///< each pattern is written and read

struct Block {
  std::unique_ptr<MemoryBlock> memory;
  std::size_t first = 0;
  std::size_t words = 0;
};

/// Blocks grow with what is filled, so that none is a long step for the device.
std::size_t next_block_words(std::size_t filled) {
  return std::clamp(std::bit_floor(filled / 4), kLeastBlockWords, kMostBlockWords);
}

void read_back(const std::vector<Block>& blocks, std::uint64_t mask, const Heartbeat& heartbeat) {
  for (const Block& block : blocks) {
    const std::size_t matches = block.memory->count_matches({block.first, mask});
    if (matches != block.words) {
      throw WrongAnswer(
          fmt::format("{} of {} words kept their pattern, in the block at {} MiB", matches,
                      block.words, block.first * kWordBytes >> 20),
          {describe(Pattern{block.first, mask}, block.words),
           fmt::format("{} matches", block.words), fmt::format("{} matches", matches)});
    }
    heartbeat();
  }
}

// Each multiplication waits for the one before, so a chain leaves most of its core idle. Whoever
// has the core's other hardware thread can halve the speed of real work, and hardly slows this. A
// lower clock, a CPU quota or another program slows both alike.

/// Enough that a thread which gets less time does less of the work.
constexpr std::size_t kChainsPerThread = 32;

constexpr std::uint64_t kFirstWord = 3;

/// The shift keeps a compiler from joining the steps.
constexpr std::uint64_t end_of_chain(std::uint64_t word, std::uint64_t steps) {
  for (; steps > 0; --steps) word = (word * word * word >> 1) + steps;
  return word;
}

/// The compiler works this out.
constexpr std::uint64_t kLastWord = end_of_chain(kFirstWord, kChainSteps);

}  // namespace

Trial prepare_copy(OpenDevice& opened, std::uint64_t kibibytes) {
  const auto block = block_in(*opened.memory, kibibytes << 10);
  if (!block) return {};
  return copy_trial(block, kibibytes << 10, [block](const Pattern& pattern) {
    const std::span<std::uint64_t> words = block->mirror();
    for (std::size_t index = 0; index < words.size(); ++index) words[index] = pattern[index];
    const double seconds = seconds_for([&] { block->upload(); });
    std::ranges::fill(words, 0);
    block->download();
    return seconds;
  });
}

Trial prepare_copy_back(OpenDevice& opened, std::uint64_t kibibytes) {
  const auto block = block_in(*opened.memory, kibibytes << 10);
  if (!block) return {};
  return copy_trial(block, kibibytes << 10, [block](const Pattern& pattern) {
    block->write(pattern);
    return seconds_for([&] { block->download(); });
  });
}

Trial prepare_peer_copy(OpenDevice& opened, std::uint64_t kibibytes) {
  const auto from = block_in(*opened.memory, kibibytes << 10);
  const auto to = block_in(*opened.peer, kibibytes << 10);
  if (!from || !to) return {};
  return copy_trial(to, kibibytes << 10, [from, to](const Pattern& pattern) {
    from->write(pattern);
    const double seconds = seconds_for([&] { from->copy_to(*to); });
    to->download();
    return seconds;
  });
}

// All blocks are written before any is read, so that the words come from memory, not from a cache.
MemoryCoverage check_memory(MemoryProbe& memory, double seconds, const Heartbeat& heartbeat) {
  const std::size_t free = memory.free_bytes() / kWordBytes;
  const Stopwatch watch;
  std::vector<Block> blocks;
  std::size_t filled = 0;
  while (filled < free && (filled == 0 || watch.seconds() < seconds / kSweeps)) {
    const std::size_t words = std::min(next_block_words(filled), free - filled);
    blocks.push_back({memory.allocate(words), filled, words});
    blocks.back().memory->write({filled, 0});
    filled += words;
    heartbeat();
  }
  read_back(blocks, 0, heartbeat);

  constexpr std::uint64_t kInverse = ~std::uint64_t{0};
  for (const Block& block : blocks) {
    block.memory->write({block.first, kInverse});
    heartbeat();
  }
  read_back(blocks, kInverse, heartbeat);
  return {.checked_bytes = filled * kWordBytes, .free_bytes = free * kWordBytes};
}

Trial prepare_clock(OpenDevice& opened, std::uint64_t steps) {
  if (!opened.on_host) return {};
  return [steps] {
    std::vector<std::uint64_t> words(kChainsPerThread * cpu::thread_count(), kFirstWord);
    const Stopwatch watch;
    cpu::for_each_range(words.size(), 1, [&](std::size_t chain, std::size_t end) {
      for (; chain < end; ++chain) words[chain] = end_of_chain(words[chain], steps);
    });
    const Timing timing{words.size() * steps, watch.seconds()};
    const auto wrong =
        std::ranges::find_if(words, [](std::uint64_t word) { return word != kLastWord; });
    if (wrong == words.end()) return timing;
    throw WrongAnswer("a chain of multiplications ended in the wrong word",
                      {fmt::format("w = {}, then w = (w * w * w >> 1) + n for n from {} down to 1",
                                   kFirstWord, steps),
                       fmt::format("{:016x}", kLastWord), fmt::format("{:016x}", *wrong)});
  };
}

}  // namespace gridmate::jobs::bench
