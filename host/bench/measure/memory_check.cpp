#include "host/bench/measure/trials.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "host/bench/measure/units.hpp"

namespace gridmate::jobs::bench {
namespace {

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

}  // namespace

std::string describe(const Pattern& pattern, std::size_t words) {
  return fmt::format("{} words, the nth of which is ({} + n) * {:#x} ^ {:#x}", words, pattern.first,
                     Pattern{}[1], pattern.mask);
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

}  // namespace gridmate::jobs::bench
