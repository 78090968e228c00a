#include <fmt/format.h>

#include <algorithm>

#include "host/bench/measure/trials.hpp"
#include "host/bench/measure/units.hpp"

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

}  // namespace gridmate::jobs::bench
