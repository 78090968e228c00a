#include "host/bench/measure/units.hpp"

#include <fmt/format.h>

#include <algorithm>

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

std::vector<std::uint64_t> depths_to(std::uint64_t last) {
  std::vector<std::uint64_t> depths{3};
  while (depths.back() < last) depths.push_back(depths.back() + 1);
  return depths;
}

}  // namespace

std::string Unit::describe(std::uint64_t size) const {
  return fmt::format(fmt::runtime(size_text), size);
}

std::string Unit::describe_rate(double rate) const {
  return fmt::format("{} {}/s", system::abbreviated(rate), items);
}

std::span<const Unit> units() {
  using enum Bound;
  // Copies come first: a device that garbles them would mislead the other units' host code.
  static const std::vector<Unit> all{
      {"copy", "bytes", "{} KiB", ladder(16, 16, 4), 16, prepare_copy, kLink},
      {"copy_back", "bytes", "{} KiB", ladder(16, 16, 4), 16, prepare_copy_back, kLink, false},
      {"copy_peer", "bytes", "{} KiB", ladder(16, 16, 4), 16, prepare_peer_copy, kPath, false},
      {"perft", "nodes", "depth {}", depths_to(10), 27, prepare_perft, kChip},
      {"perft_hashed", "nodes", "depth {}", depths_to(11), 14, prepare_hashed_perft, kChip},
      {"perft_batch", "nodes", "{} roots", ladder(4, 8, 7), 8, prepare_batch_perft, kChip},
      {"label", "positions", "{} positions", ladder(128, 8, 6), 8, prepare_labels, kFeed},
      {"replay", "plies", "{} games", ladder(8, 8, 6), 8, prepare_replay, kFeed},
      {"text", "games", "{} games", ladder(8, 8, 6), 8, prepare_text, kFeed, false},
      {"clock", "steps", "{} steps", {kChainSteps}, 1, prepare_clock, kClock, false}};
  return all;
}

const Unit* find_unit(std::string_view name) {
  const auto found = std::ranges::find(units(), name, &Unit::name);
  return found == units().end() ? nullptr : &*found;
}

}  // namespace gridmate::jobs::bench
