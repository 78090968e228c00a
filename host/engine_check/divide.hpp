#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/perft/count.hpp"

namespace gridmate::jobs {

/// An engine's answer to perft: a count for each move, and their total.
struct Divide {
  struct Entry {
    std::string move;  ///< "e7e8q" however it was spelt, or "O-O" or "O-O-O"
    Count count = 0;
  };

  std::vector<Entry> entries;
  std::optional<Count> total;

  /// Takes a line of output, in any of the common spellings. Other lines are passed over.
  void read(std::string_view line);
};

}  // namespace gridmate::jobs
