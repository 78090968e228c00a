#include "host/cpu/perft/last_plies.hpp"

#include <algorithm>
#include <array>

#include "core/perft/move_statistics.hpp"
#include "core/perft/two_plies.hpp"
#include "core/rules/move_list.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/lanes/lanes.hpp"
#include "host/cpu/perft/tuning.hpp"
#include "host/cpu/slab/lanes.hpp"
#include "host/cpu/slab/slabs.hpp"

namespace gridmate::cpu {
namespace {

#ifdef __x86_64__

/// Gathers the sharp moves of many boards, so that their replies are counted in full vectors.
class SharpBatch {
 public:
  /// Counts as many of `boards` as fit one batch, and returns their number.
  GM_INLINE std::size_t count(std::span<const Board> boards, std::span<std::uint64_t> counts) {
    std::uint16_t board_count = 0;
    SharpMove* next = moves_.data();
    std::size_t owner = 0;
    for (; owner < std::min(boards.size(), kOwners) && next < &moves_[kMoves]; ++owner) {
      const Board board = boards[owner];
      const auto keep = [&](const Board& kept) {
        boards_[board_count] = kept;
        owners_[board_count] = static_cast<std::uint16_t>(owner);
        return board_count++;
      };
      const std::uint16_t index = keep(board);
      counts[owner] = count_plain_replies(
          board,
          [&](Move move) {
            *next++ = {index, move};
          },
          [&](Move move) {
            Board castled = board;
            const Move rest = begin_castling(castled, move);
            *next++ = {keep(castled), rest};
          });
    }
    add_replies(next - moves_.data(), counts);
    return owner;
  }

 private:
  static constexpr std::size_t kOwners = perft_tuning::kSharpBatchBoards;
  static constexpr std::size_t kMoves = perft_tuning::kSharpBatchMoves;

  void add_replies(std::size_t size, std::span<std::uint64_t> counts) {
    if (size == 0) return;
    std::fill_n(&moves_[size], kLanes - 1, moves_[size - 1]);
    count_replies_avx2(boards_.data(), moves_.data(), size, replies_.data());
    for (std::size_t i = 0; i < size; ++i) counts[owners_[moves_[i].board]] += replies_[i];
  }

  alignas(64) std::array<Board, 3 * kOwners> boards_{};  // each, and the two ways it may castle
  std::array<std::uint16_t, 3 * kOwners> owners_{};
  std::array<SharpMove, kMoves + kMaxMoves + kLanes> moves_{};
  std::array<std::uint64_t, kMoves + kMaxMoves + kLanes> replies_{};
};

void count_in_vectors(std::span<const Board> boards, std::span<std::uint64_t> counts) {
  thread_local SharpBatch batch;
  for (std::size_t done = 0; done < boards.size();) {
    const auto count_batch = [&] {
      return batch.count(boards.subspan(done), counts.subspan(done));
    };
    done += run_avx2(count_batch);
  }
}

#endif

void count_one_by_one(std::span<const Board> boards, std::span<std::uint64_t> counts) {
#ifdef __x86_64__
  if (uses_avx2()) return count_in_vectors(boards, counts);
#endif
  for (std::size_t i = 0; i < boards.size(); ++i) {
    MoveList sharp;
    counts[i] = count_plain_replies(boards[i], sharp, sharp);
    for (const Move move : sharp) counts[i] += count_replies(boards[i], move);
  }
}

void classify_one_by_one(std::span<const Board> boards,
                         std::span<Statistics<std::uint64_t>> counts) {
  for (std::size_t i = 0; i < boards.size(); ++i) {
    counts[i] = {};
    for (const Move move : MoveList(boards[i])) {
      const Statistics<std::uint64_t> replies = classify_replies(boards[i], move);
      for (int statistic = 0; statistic < kStatisticCount; ++statistic)
        counts[i][statistic] += replies[statistic];
    }
  }
}

const SlabCounters& slab_counters() {
#ifdef __x86_64__
  if (has_avx512()) return kAvx512Slabs;
  if (uses_avx2()) return kAvx2Slabs;
#endif
  return kPortableSlabs;
}

template <class Result, class InSlab, class OneByOne>
void count_all(std::span<const Board> boards, std::span<Result> counts, InSlab in_slab,
               OneByOne one_by_one) {
  for (std::size_t first = 0; first < boards.size(); first += slab::kBoards) {
    const std::size_t size = std::min(slab::kBoards, boards.size() - first);
    if (!in_slab(&boards[first], size, &counts[first]))
      one_by_one(boards.subspan(first, size), counts.subspan(first, size));
  }
}

}  // namespace

void count_two_plies(std::span<const Board> boards, std::span<std::uint64_t> counts) {
  count_all(boards, counts, slab_counters().two_plies, count_one_by_one);
}

void classify_two_plies(std::span<const Board> boards,
                        std::span<Statistics<std::uint64_t>> counts) {
  count_all(boards, counts, slab_counters().classify, classify_one_by_one);
}

Statistics<std::uint64_t> classify_moves(const Board& board) {
  return dispatch([&] {
    MoveList checks;
    Statistics<std::uint64_t> counts;
    std::ranges::copy(classify_sets(board, checks), counts.begin());
    for (const Move move : checks)
      classify_check(board, move, [&](Statistic statistic) { ++counts[statistic]; });
    return counts;
  });
}

Statistics<std::uint64_t> classify_replies(const Board& board, Move move) {
  return classify_moves(play_loosely(board, move));
}

}  // namespace gridmate::cpu
