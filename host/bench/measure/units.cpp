#include "host/bench/measure/units.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "host/bench/measure/trials.hpp"
#include "host/cpu/threads.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/table.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs::bench {
namespace {

/// Perft of the initial position by depth: sequence A048987 of the OEIS.
constexpr std::array<std::uint64_t, 12> kPublishedCounts{
    1,         20,         400,         8902,          197281,         4865609,
    119060324, 3195901860, 84998978956, 2439530234167, 69352859712417, 2097651003696806};

/// About the text of a record, from which `label` gets the size of its batches.
constexpr std::size_t kBytesPerPosition = 64;
constexpr std::size_t kBytesPerGame = 512;

/// A power of two, as `records` is, so that equal batches add up to it.
std::size_t batch_size(const OpenDevice& opened, std::size_t records, std::size_t record_bytes) {
  return std::min(records, std::bit_floor(opened.labels->chunk_bytes() / record_bytes));
}

template <class T>
const T& cyclic(const std::vector<T>& values, std::size_t index) {
  return values[index % values.size()];
}

template <class T>
std::vector<T> repeated(const std::vector<T>& values, std::size_t count) {
  std::vector<T> all(count);
  for (std::size_t index = 0; index < count; ++index) all[index] = cyclic(values, index);
  return all;
}

std::string spelt_answer(Count nodes) { return formats::to_decimal(nodes) + " nodes"; }

/// Numbers stand for the enums, since a wrong answer may hold one that has no name.
std::string spelt_answer(const Labels& labels) {
  const auto flag = [](const bool& value) {
    return *reinterpret_cast<const std::uint8_t*>(&value);
  };
  return fmt::format(
      "legal_moves {}, outcome {}, result {}, in_check {}, threefold {}, fifty_moves {}",
      labels.legal_moves, static_cast<int>(labels.outcome), static_cast<int>(labels.result),
      flag(labels.in_check), flag(labels.threefold), flag(labels.fifty_moves));
}

/// Likewise, its board may be no position at all.
std::string spelt_answer(const Replay& game) {
  const std::span last(reinterpret_cast<const std::uint8_t*>(&game.last), sizeof game.last);
  return fmt::format("plies {}, ended_at {}, ended_by {}, fault {}, {}, last position {:02x}",
                     game.plies, game.ended_at, static_cast<int>(game.ended_by),
                     static_cast<int>(game.fault), spelt_answer(game.labels), fmt::join(last, ""));
}

/// What a batch is made of.
struct Records {
  std::string_view noun;
  std::string (*text_of)(std::size_t index);
};

constexpr Records kRootRecords{
    "root", [](std::size_t index) {
      return fmt::format("{} ;D{}", formats::to_fen(cyclic(questions().root_positions, index)),
                         kBatchDepth);
    }};
constexpr Records kPositionRecords{"position", [](std::size_t index) {
                                     return formats::to_fen(cyclic(questions().positions, index));
                                   }};
constexpr Records kGameRecords{
    "game", [](std::size_t index) { return pgn_of(cyclic(questions().played, index)); }};

template <class Answer>
void check_answers(const std::vector<Answer>& answers, const std::vector<Answer>& expected,
                   const Records& records) {
  const auto [found, wanted] = std::ranges::mismatch(answers, expected);
  if (found == answers.end() && wanted == expected.end()) return;
  const auto index = static_cast<std::size_t>(wanted - expected.begin());
  throw WrongAnswer(
      fmt::format("the reference disagrees on {} {} of a batch of {}", records.noun, index + 1,
                  expected.size()),
      {records.text_of(index), wanted == expected.end() ? "nothing" : spelt_answer(*wanted),
       found == answers.end() ? "nothing" : spelt_answer(*found)});
}

/// Calls `answer` for each of `batches` equal batches, and returns the seconds.
template <class Answer, class Ask>
double time_batches(const OpenDevice& opened, std::size_t batches, const Ask& answer,
                    const std::vector<Answer>& expected, const Records& records) {
  std::vector<std::vector<Answer>> answers(batches);
  const Stopwatch watch;
  cpu::for_each_range(batches, opened.on_host ? 1 : batches,
                      [&](std::size_t batch, std::size_t end) {
                        for (; batch < end; ++batch) answers[batch] = answer();
                      });
  const double seconds = watch.seconds();
  for (const std::vector<Answer>& batch : answers) check_answers(batch, expected, records);
  return seconds;
}

template <bool Merge>
Trial prepare_perft(OpenDevice& opened, std::uint64_t depth) {
  return [&opened, depth] {
    const std::uint64_t published = kPublishedCounts.at(depth);
    const PerftOptions options{.depth = static_cast<int>(depth), .merge = Merge};
    const Stopwatch watch;
    const Count nodes = opened.perft->count({&kStartPosition.board, 1}, options).at(0);
    if (nodes == published) return Timing{published, watch.seconds()};
    throw WrongAnswer(fmt::format("it counted {} nodes, and the published count is {}",
                                  formats::to_decimal(nodes), published),
                      {fmt::format("{} ;D{}", formats::to_fen(kStartPosition), depth),
                       spelt_answer(published), spelt_answer(nodes)});
  };
}

Trial prepare_batch_perft(OpenDevice& opened, std::uint64_t roots) {
  return [&opened, boards = repeated(questions().roots, roots),
          expected = repeated(questions().counts, roots)] {
    const auto count = [&] {
      return opened.perft->count(boards, {.depth = kBatchDepth, .merge = false});
    };
    return Timing{static_cast<std::uint64_t>(std::reduce(expected.begin(), expected.end())),
                  time_batches(opened, 1, count, expected, kRootRecords)};
  };
}

Trial prepare_labels(OpenDevice& opened, std::uint64_t positions) {
  const std::size_t size = batch_size(opened, positions, kBytesPerPosition);
  return [&opened, batches = positions / size, batch = repeated(questions().positions, size),
          expected = repeated(questions().labels, size)] {
    const auto label = [&] { return opened.labels->label(batch); };
    return Timing{batches * batch.size(),
                  time_batches(opened, batches, label, expected, kPositionRecords)};
  };
}

Trial prepare_replay(OpenDevice& opened, std::uint64_t games) {
  const std::size_t size = batch_size(opened, games, kBytesPerGame);
  const Games& all = questions().games;
  Games batch;
  while (batch.size() < size) {
    const std::size_t game = batch.size() % all.size();
    std::ranges::copy(all.moves(game), std::back_inserter(batch.tokens));
    batch.finish_game(all.starts[game]);
  }
  return [&opened, batches = games / size, batch = std::move(batch),
          expected = repeated(questions().replays, size)] {
    const auto replay = [&] { return opened.labels->replay(batch, nullptr); };
    return Timing{batches * batch.tokens.size(),
                  time_batches(opened, batches, replay, expected, kGameRecords)};
  };
}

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
      {"perft", "nodes", "depth {}", depths_to(10), 27, prepare_perft<false>, kChip},
      {"perft_hashed", "nodes", "depth {}", depths_to(11), 14, prepare_perft<true>, kChip},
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
