#pragma once

#include <vector>

#include "host/cpu/perft/armies.hpp"
#include "host/cpu/perft/frontier.hpp"
#include "host/cpu/perft/position_set.hpp"

namespace gridmate::cpu {

/// One thread's part in the last ply of a pass.
///
/// The quiet children of a group differ only in the army that has moved. So they are never made:
/// the numbers of their armies are ticked off.
class DistinctCounter {
 public:
  DistinctCounter(const DistinctPass& distinct_pass, const RestOfWalk& end, std::size_t memory,
                  PositionSet& set);

  void add_children(const Frontier& parents, std::size_t begin, std::size_t end);

  /// Hands over what is left.
  void flush();

 private:
  void add_group(std::span<const Board> parents, bool is_whole);
  std::size_t tick_off(std::span<const Board> parents, const SliceFilter& slice_filter);
  void keep(const Board& child);

  DistinctPass distinct_pass_;
  SliceFilter slice_filter_;
  bool is_portion_;
  PositionSet& set_;
  std::size_t capacity_;
  Armies armies_;
  PageArray<std::uint8_t> is_ticked_;  ///< for each army
  PageArray<std::uint32_t> ticked_;    ///< those armies
  std::size_t ticks_ = 0;
  std::vector<Board> group_;
  std::vector<Board> kept_;
};

}  // namespace gridmate::cpu
