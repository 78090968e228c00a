#include "host/bench/measure/units.hpp"

#include <fmt/core.h>

#include "host/bench/measure/trials.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs::bench {
namespace {

/// `count` sizes from `first`, each `factor` times the one before.
std::vector<std::uint64_t> ladder(std::uint64_t first, std::uint64_t factor, std::size_t count) {
  std::vector<std::uint64_t> sizes{first};
  while (sizes.size() < count) sizes.push_back(sizes.back() * factor);
  return sizes;
}

}  // namespace

std::string Unit::describe(std::uint64_t size) const {
  return fmt::format(fmt::runtime(size_text), size);
}

std::string Unit::describe_rate(double rate) const {
  return fmt::format("{} {}/s", system::abbreviated(rate), items);
}

std::span<const Unit> units() {
  // Copies come first: a device that garbles them would mislead the other units' host code.
  static const std::vector<Unit> all{
      {"copy", "bytes", "{} KiB", ladder(16, 16, 4), 16, prepare_copy},
      {"perft", "nodes", "depth {}", {3, 4, 5, 6, 7, 8, 9, 10}, 27, prepare_perft},
      {"perft_hashed",
       "nodes",
       "depth {}",
       {3, 4, 5, 6, 7, 8, 9, 10, 11},
       14,
       prepare_hashed_perft},
      {"perft_batch", "nodes", "{} roots", ladder(4, 8, 7), 8, prepare_batch_perft},
      {"label", "positions", "{} positions", ladder(128, 8, 6), 8, prepare_labels},
      {"replay", "plies", "{} games", ladder(8, 8, 6), 8, prepare_replay}};
  return all;
}

}  // namespace gridmate::jobs::bench
