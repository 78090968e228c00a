#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/board.hpp"
#include "core/perft/options.hpp"

namespace gridmate {

/// Counts paths. Calls come from one thread at a time, and throw Error when they cannot finish.
class PerftEngine {
 public:
  virtual ~PerftEngine() = default;

  /// The paths of `options.depth` moves from each root, or kOverflow.
  virtual std::vector<Count> count(std::span<const Board> roots, const PerftOptions& options) = 0;

  virtual std::vector<Statistics<Count>> statistics(std::span<const Board> roots,
                                                    const PerftOptions& options) = 0;

  /// The distinct positions at the ends of those paths.
  virtual std::uint64_t count_unique(const Board& root, const PerftOptions& options) = 0;
};

/// A place where the work is done: a GPU, the CPU, or the reference. All give the same answers.
class Backend {
 public:
  virtual ~Backend() = default;

  /// For messages, as in "cuda (NVIDIA H100)".
  virtual std::string description() const = 0;

  virtual std::unique_ptr<PerftEngine> perft_engine() = 0;
};

}  // namespace gridmate
