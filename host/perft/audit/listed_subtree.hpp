#pragma once

#include <string>

#include "core/board/position.hpp"
#include "host/formats/tables/table_rows.hpp"

namespace gridmate::jobs {

/// A row of a list of subtrees.
struct ListedSubtree {
  /// The tree that it is part of.
  struct Origin {
    std::uint64_t tree = 0;
    Position root;
    int total_depth = 0;
    std::string move;
    int depth = 0;           ///< of the subtrees
    bool is_shared = false;  ///< other shards have some of them

    bool operator==(const Origin&) const = default;
  };

  Place place;
  std::string device;
  Position position;
  int depth = 0;
  Count multiplicity = 0;  ///< both are kOverflow where the cell is empty
  Count nodes = 0;
  std::optional<Origin> origin;  ///< older lists do not name it
};

/// Throws a Failure that names the place and the cell.
ListedSubtree read_subtree(const formats::TableRow& row);

/// As in "perft 6 of FEN".
std::string name_of_count(const Position& position, int depth);

}  // namespace gridmate::jobs
