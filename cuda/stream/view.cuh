#pragma once

// One text and all that is made of it, as kernels see it.

#include "core/plain/record.hpp"
#include "core/stream.hpp"
#include "cuda/runtime.cuh"

namespace gridmate::cuda::stream {

/// The threads of a block, in kernels with one for each row or line.
inline constexpr int kRowBlock = 128;

/// A warp a block spreads a chunk of a few thousand games over all multiprocessors.
inline constexpr int kGameBlock = kWarpSize;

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
  std::uint32_t doubtful;      ///< rows that need a proof of winnability
  StreamTally tally;
};

struct Game {
  std::uint32_t length;
  Statement statement;
  Replay replay;
  GameTrace trace;
  std::string_view ending;
  std::string_view audit;
};

struct Case {
  plain::SuiteCase wanted;
  std::array<std::uint32_t, plain::kDeepestSuite + 1> nodes;
};

struct Column {
  Subject subject;
  Type type;
  std::string_view lead;
};

/// Where a column in Arrow's layout goes.
struct ColumnStore {
  std::uint32_t* validity;
  std::int32_t* offsets;
  char* values;
};

/// An array is null where the plan has no use for it.
struct View {
  plain::Grammar grammar;
  plain::SuiteDepth depth;
  const RowRules* rules;
  const FilterStep* filter;
  std::uint32_t filter_size;
  bool traces;
  bool per_ply;  ///< and the text holds games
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

  // By ply: see first_ply().
  MoveToken* tokens;
  Annotation* annotations;
  Position* trail;
  Move* moves;

  // These are known once the host has seen what was declined.
  std::uint64_t first_index;
  std::uint64_t first_line;
  std::uint32_t stretch_count;
  std::uint32_t row_count;
  std::uint32_t gap_count;
  const Gap* gaps;

  // By row.
  std::uint32_t* stretch_of;
  Labels* labels;
  winnability::Verdicts* verdicts;
  std::uint32_t* doubtful;
  std::uint8_t* kept;
  std::uint8_t* keeps_a_row;  ///< by stretch

  // A strand is a run of characters with a piece from each row: all lines, or one text column.
  std::uint32_t column_count;
  const Column* columns;
  char separator;
  std::uint32_t strand_count;
  std::uint64_t* pieces;         ///< where each starts, strand after strand, each with an end
  std::uint64_t* strand_starts;  ///< with one more
  char* lines;
  ColumnStore* stores;

  std::uint32_t tile_count() const {
    return static_cast<std::uint32_t>(text.size()) / kTileBytes + 1;
  }

  __device__ plain::CellRow cells_of(std::uint32_t stretch) const {
    return {text.data(), cell_starts + std::size_t{stretch} * cells_per_row};
  }

  __device__ bool is_plain(std::uint32_t stretch) const {
    return stretch < totals->stretches && !stretches[stretch].declined;
  }

  /// A game's plies lie in proportion to its place in the text, so they need not be counted first.
  __device__ std::uint32_t first_ply(std::uint32_t stretch) const {
    return stretches[stretch].offset / plain::kShortestMove;
  }
};

}  // namespace gridmate::cuda::stream
