#pragma once

// What a request asks about a tree, as a flat list: the nodes, the other statistics, the distinct
// positions. Workers answer in this form, and checkpoints keep it.

#include <span>
#include <vector>

#include "host/perft/case.hpp"

namespace gridmate::jobs {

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
