// Each multiplication waits for the one before, so a chain leaves most of its core idle. Whoever
// has the core's other hardware thread can halve the speed of real work, and hardly slows this. A
// lower clock, a CPU quota or another program slows both alike.

#include <fmt/format.h>

#include <algorithm>

#include "host/bench/measure/trials.hpp"
#include "host/bench/measure/units.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::jobs::bench {
namespace {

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
