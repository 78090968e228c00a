#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/board/position.hpp"
#include "core/perft/options.hpp"
#include "host/perft/request.hpp"

namespace gridmate::jobs {

/// One tree to count, and what was found in it.
struct PerftTree {
  Position root;
  int depth = 0;
  std::string move;  ///< under `divide`, the move that leads here from the case's position
  Statistics<Count> counts{};
  std::uint64_t unique = 0;
};

/// Where a case stands in a job that shards share: see shards/stamp.hpp.
struct ShardStamp {
  std::string_view job;
  std::uint64_t first_row = 0;
  std::uint64_t rows = 0;     ///< of the job; 0 until its input has ended
  std::uint64_t history = 0;  ///< of the rows before
};

/// What a table states of a tree besides its nodes.
struct StatedFigure {
  static constexpr std::size_t kUnique = kStatisticCount;

  std::size_t which = 0;  ///< a Statistic, or kUnique
  Count value = 0;
};

/// One position at one depth: a tree, or under `divide` a tree for each move. A bad record has an
/// error and no tree.
struct PerftCase {
  std::string_view source;
  std::uint64_t index = 0;
  std::uint64_t line = 0;
  std::optional<Position> position;
  std::optional<int> depth;
  std::optional<Count> expected;
  Diagnostics errors;  ///< one at most
  std::vector<PerftTree> trees;
  std::vector<std::optional<std::string>> tags{};
  ShardStamp stamp{};
  std::vector<StatedFigure> figures{};  ///< they go with `expected`
  bool has_wrong_figure = false;

  std::size_t row_count() const { return std::max<std::size_t>(trees.size(), 1); }

  Count nodes() const {
    Count sum = 0;
    for (const PerftTree& tree : trees) sum = saturating_add(sum, tree.counts[kNodes]);
    return sum;
  }

  Place place() const { return {std::string(source), line}; }
};

inline Diagnostic overflow_error() { return {"overflow", "the count does not fit 128 bits"}; }

/// A rough size of a tree, for progress and for cutting work into tasks.
inline double estimated_nodes(int depth) { return __builtin_powi(28, depth); }

// What a request asks about a tree, as a flat list: the nodes, the other statistics, the distinct
// positions. Workers answer in this form, and checkpoints keep it.

inline constexpr Statistics<std::string_view> kStatisticNames = {
    "nodes",  "captures",          "en_passant",    "castles",   "promotions",
    "checks", "discovered_checks", "double_checks", "checkmates"};

inline std::string_view name_of_figure(std::size_t which) {
  return which == StatedFigure::kUnique ? "unique" : kStatisticNames[which];
}

inline std::size_t statistics_asked(const PerftRequest& request) {
  return request.statistics ? kStatisticCount : 1;
}

inline std::size_t figures_asked(const PerftRequest& request) {
  return statistics_asked(request) + (request.unique ? 1 : 0);
}

inline void append_figures(const PerftRequest& request, const PerftTree& tree,
                           std::vector<Count>& figures) {
  for (std::size_t i = 0; i < statistics_asked(request); ++i) figures.push_back(tree.counts[i]);
  if (request.unique) figures.push_back(tree.unique);
}

inline void add_figures(const PerftRequest& request, std::span<const Count> figures,
                        PerftTree& tree) {
  for (std::size_t i = 0; i < statistics_asked(request); ++i)
    tree.counts[i] = saturating_add(tree.counts[i], figures[i]);
  if (request.unique) tree.unique += static_cast<std::uint64_t>(figures.back());
}

}  // namespace gridmate::jobs
