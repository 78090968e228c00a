#include "core/backend.hpp"

namespace gridmate {

Count PerftEngine::count_forest(const Forest& forest, const PerftOptions& options) {
  const std::vector<Count> counts = count(forest.roots, options);
  Count total = 0;
  for (std::size_t root = 0; root < counts.size(); ++root)
    total = saturating_add(total, saturating_product(counts[root], forest.paths[root]));
  return total;
}

Statistics<Count> PerftEngine::forest_statistics(const Forest& forest,
                                                 const PerftOptions& options) {
  const std::vector<Statistics<Count>> counts = statistics(forest.roots, options);
  Statistics<Count> total{};
  for (std::size_t root = 0; root < counts.size(); ++root)
    total = saturating_add(total, saturating_product(counts[root], forest.paths[root]));
  return total;
}

}  // namespace gridmate
