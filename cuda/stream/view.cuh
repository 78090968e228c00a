#pragma once

// One text and all that is made of it, as kernels see it.

#include "core/engines/stream.hpp"
#include "core/plain/record.hpp"
#include "cuda/runtime.cuh"

namespace gridmate::cuda::stream {

/// The threads of a block, in kernels with one for each row or line.
inline constexpr int kRowBlock = 128;

/// Those of kernels with a thread for each game. Small blocks spread a few thousand games over all
/// multiprocessors, and with two warps the 16 blocks that a T4's holds still fill it.
inline constexpr int kGameBlock = 2 * kWarpSize;

/// The bytes in which one thread looks for line ends.
inline constexpr std::uint32_t kTileBytes = 64;

/// A bit for each byte of a tile.
struct Tile {
  std::uint64_t line_ends;
  std::uint64_t stretch_ends;
};

struct Totals {
  std::uint32_t stretches;
  std::uint32_t lines;
  std::uint32_t rows;
  std::uint32_t declined;
  std::uint32_t wrong_counts;
  std::uint32_t lone_returns;  ///< not 0 if a "\r" ends a line by itself
  std::uint32_t listed;        ///< see View::listed
  std::uint32_t kept;          ///< rows
  StreamTally tally;
};

struct Game {
  std::uint32_t length;
  Statement statement;
  Replay replay;
  GameKey key;
  std::array<std::uint32_t, 2> line_sizes;  ///< see View::main_lines
  std::uint16_t dead_since;                 ///< while a full search goes back through its plies
  Ruling ruling;
};

struct Case {
  plain::SuiteCase wanted;
  std::array<std::uint32_t, plain::kDeepestSuite + 1> nodes;
};

/// What the host's search has found in a position.
struct Decision {
  winnability::Verdicts verdicts;
  std::array<std::string_view, 2> helpmates;
};

struct Column {
  Subject subject;
  Type type;
  std::string_view key;
};

/// Where a column in Arrow's layout goes.
struct ColumnStore {
  std::uint32_t* validity;
  std::int32_t* offsets;
  char* values;
};

/// How many of the first `count` numbers `is_early` holds for, given that those come first.
template <class IsEarly>
__device__ std::uint32_t count_early(std::uint32_t count, IsEarly is_early) {
  std::uint32_t low = 0;
  while (low < count) {
    const std::uint32_t middle = low + (count - low) / 2;
    if (is_early(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

/// An array is null where the plan has no use for it.
struct View {
  plain::Grammar grammar;
  plain::SuiteDepth depth;
  const RowRules* rules;
  std::uint32_t multiprocessors;
  PlyTests reaches;
  std::uint32_t bytes_per_ply;  ///< no move takes less text
  bool game_keys;
  bool each_side;  ///< whether every row wants the verdicts on both players
  bool per_ply;    ///< and the text holds games
  std::string_view source;
  std::string_view text;  ///< in whole tiles, and one more
  Totals* totals;
  std::byte* scratch;  ///< for add_up(); without a pool, allocating it there would wait
  std::size_t scratch_bytes;

  // For a text of cells.
  const std::uint32_t* cell_starts;
  const std::uint32_t* row_lines;
  std::uint32_t cells_per_row;

  // By tile, with one more.
  Tile* tiles;
  std::uint64_t* ends_before;  ///< the lines in the high half, the stretches in the low one

  // By stretch. The last of `most_stretches` takes all that is left.
  std::uint32_t most_stretches;
  Stretch* stretches;
  std::uint64_t* first_rows;
  Position* positions;  ///< of a game, its start
  std::string_view* tags;
  Game* games;
  Case* cases;
  std::int16_t* matched_at;
  char* match_rooms;  ///< as `rooms`

  // By ply: see first_ply().
  MoveToken* tokens;
  Annotation* annotations;
  Position* trail;
  Move* moves;
  std::array<char*, 2> main_lines;  ///< by Notation, with kMoveAndSpace for each ply

  // These are known once the host has seen what was declined.
  std::uint64_t first_index;
  std::uint64_t first_line;
  std::uint32_t stretch_count;
  std::uint32_t row_count;
  std::uint32_t gap_count;
  const Gap* gaps;

  // By row.
  std::uint32_t* stretch_of;  ///< null if each has one row
  Labels* labels;
  Screening* screenings;  ///< of those that need a proof
  winnability::Verdicts* verdicts;
  const Decision** decisions;
  ForcedMate* mates;
  Wdl* wdl;
  std::uint8_t* kept;
  std::uint8_t* keeps_a_row;  ///< by stretch, once a test has told the rows of a game apart
  char* rooms;                ///< for the stack of a test, and columns such as `fen`
  std::uint32_t room_bytes;

  // The rows or games that the next step is for, in any order, so that they fill its lanes.
  std::uint32_t* listed;
  Position* listed_positions;
  ForcedMate* listed_mates;

  // The rows that are kept, in order. These are null if all are.
  std::uint64_t* places;  ///< by row, with one more: how many before it are
  std::uint32_t* kept_rows;
  RowKey* keys;
  const Counts* counts;

  // A column stream is a run of characters with a piece from each kept row: all lines, or one text
  // column.
  std::uint32_t column_count;
  const Column* columns;
  char separator;
  std::uint32_t column_stream_count;
  std::uint64_t*
      pieces;  ///< where each starts, column stream after column stream, each with an end
  std::uint64_t* column_stream_starts;  ///< with one more
  char* lines;
  ColumnStore* stores;
  const std::uint64_t* holes;     ///< by gap: see StreamChunk::start_measuring()
  std::uint64_t* stretch_starts;  ///< see Spelt::starts

  std::uint32_t tile_count() const {
    return static_cast<std::uint32_t>(text.size()) / kTileBytes + 1;
  }

  __device__ plain::CellRow cells_of(std::uint32_t stretch) const {
    return {text.data(), cell_starts + std::size_t{stretch} * cells_per_row};
  }

  __device__ bool is_plain(std::uint32_t stretch) const {
    return stretch < totals->stretches && !stretches[stretch].declined;
  }

  __device__ std::uint32_t last_row(std::uint32_t stretch) const {
    return stretch_of ? first_rows[stretch + 1] - 1 : stretch;
  }

  __device__ bool keeps(std::uint32_t stretch) const {
    return stretch < stretch_count &&
           (keeps_a_row ? keeps_a_row[stretch] : kept[last_row(stretch)]);
  }

  __device__ std::uint32_t place_of(std::uint32_t row) const { return places ? places[row] : row; }
  __device__ std::uint32_t kept_row(std::uint32_t place) const {
    return places ? kept_rows[place] : place;
  }

  /// How many gaps end no later than a stretch starts.
  __device__ std::uint32_t gaps_before(std::uint32_t stretch) const {
    return count_early(gap_count, [&](std::uint32_t gap) { return gaps[gap].end <= stretch; });
  }

  __device__ bool is_in_gap(std::uint32_t stretch) const {
    const std::uint32_t next = gaps_before(stretch);
    return next < gap_count && gaps[next].first <= stretch;
  }

  /// Gives a row or a game a place in the list.
  __device__ std::uint32_t list(std::uint32_t number) const {
    const std::uint32_t place = atomicAdd(&totals->listed, 1);
    listed[place] = number;
    return place;
  }

  /// A game's plies lie in proportion to its place in the text, so they need not be counted first.
  __device__ std::uint32_t first_ply(std::uint32_t stretch) const {
    return stretches[stretch].offset / bytes_per_ply;
  }

  __device__ std::span<const MoveToken> tokens_of(std::uint32_t stretch) const {
    return {tokens + first_ply(stretch), games[stretch].length};
  }

  __device__ char* main_line_of(std::uint32_t stretch, int notation) const {
    return main_lines[notation] + first_ply(stretch) * kMoveAndSpace;
  }
};

}  // namespace gridmate::cuda::stream
