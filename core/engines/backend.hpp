#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>
#include "core/board/board.hpp"
#include "core/engines/stream.hpp"
#include "core/mates/findings.hpp"
#include "core/perft/options.hpp"
#include "core/rules/labels.hpp"

namespace gridmate {

/// Trees whose counts are wanted only as one sum, in which each stands `paths` times. Equal
/// positions may then be merged across trees.
struct Forest {
  std::span<const Board> roots;
  std::span<const Count> paths;
};

/// Counts paths. Calls come from one thread at a time, and throw Error when they cannot finish.
class PerftEngine {
 public:
  virtual ~PerftEngine() = default;

  /// The paths of `options.depth` moves from each root, or kOverflow.
  virtual std::vector<Count> count(std::span<const Board> roots, const PerftOptions& options) = 0;

  virtual std::vector<Statistics<Count>> statistics(std::span<const Board> roots,
                                                    const PerftOptions& options) = 0;

  virtual Count count_forest(const Forest& forest, const PerftOptions& options);
  virtual Statistics<Count> forest_statistics(const Forest& forest, const PerftOptions& options);

  /// The distinct positions at the ends of those paths.
  virtual std::uint64_t count_unique(const Board& root, const PerftOptions& options) = 0;
};

/// Labels positions and replays games. Any number of threads may call it at once, each with a batch
/// of its own: that is how work is spread over cores. On a GPU, jobs use the StreamEngine, and this
/// one is for timing and testing the rules apart from the text.
class LabelEngine {
 public:
  virtual ~LabelEngine() = default;

  /// About how much input text makes a batch of a good size. The default stays in a core's cache.
  virtual std::size_t chunk_bytes() const { return std::size_t{256} << 10; }

  virtual std::vector<Labels> label(std::span<const Position> positions) = 0;

  /// Also fills `plies`, unless it is null.
  virtual std::vector<Replay> replay(const Games& games, Plies* plies) = 0;
};

/// Hears many times a second, on any thread, how many positions were finished since it last heard.
/// It may throw to stop the search.
using SearchProgress = std::function<void(std::size_t finished)>;

/// Looks ahead from positions that the host has. Any number of threads may call it at once.
class SearchEngine {
 public:
  virtual ~SearchEngine() = default;

  /// The shortest forced mates by the side to move. `max_moves` is 1 to kMaxMateMoves.
  virtual std::vector<ForcedMate> find_mates(std::span<const Position> positions, int max_moves,
                                             const SearchProgress& on_progress) = 0;

  std::vector<ForcedMate> find_mates(std::span<const Position> positions, int max_moves) {
    return find_mates(positions, max_moves, [](std::size_t /*finished*/) {});
  }
};

/// A place where the work is done: a GPU, the CPU, or the reference. All give the same answers.
class Backend {
 public:
  virtual ~Backend() = default;

  /// For messages, as in "cuda (NVIDIA H100)".
  virtual std::string description() const = 0;

  virtual std::unique_ptr<PerftEngine> perft_engine() = 0;
  virtual std::unique_ptr<LabelEngine> label_engine() = 0;
  virtual std::unique_ptr<SearchEngine> search_engine() = 0;

  /// Null where the host does as well to read and spell the text itself.
  virtual std::unique_ptr<StreamEngine> stream_engine() { return nullptr; }
};

inline Count PerftEngine::count_forest(const Forest& forest, const PerftOptions& options) {
  const std::vector<Count> counts = count(forest.roots, options);
  Count total = 0;
  for (std::size_t root = 0; root < counts.size(); ++root)
    total = saturating_add(total, saturating_product(counts[root], forest.paths[root]));
  return total;
}

inline Statistics<Count> PerftEngine::forest_statistics(const Forest& forest,
                                                        const PerftOptions& options) {
  const std::vector<Statistics<Count>> counts = statistics(forest.roots, options);
  Statistics<Count> total{};
  for (std::size_t root = 0; root < counts.size(); ++root)
    total = saturating_add(total, saturating_product(counts[root], forest.paths[root]));
  return total;
}

}  // namespace gridmate
