#pragma once

// Bytes up, rows down: a device finds the records in a text, scans those that are plain, labels or
// counts them, and spells their rows. It leaves gaps for the rest, which the host fills.

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/plain/kind.hpp"
#include "core/plain/suite.hpp"
#include "core/rows/column.hpp"
#include "core/rows/filter.hpp"
#include "core/rows/labels.hpp"

namespace gridmate {

/// How the records of one source are written.
struct Syntax {
  plain::Kind kind = plain::Kind::kEpd;
  char delimiter = ',';  ///< the rest is for tables
  std::uint32_t fen_column = 0;
  std::vector<std::uint32_t> tag_columns;
};

/// What a job wants of every text.
struct StreamPlan {
  struct Column {
    Subject subject;
    Type type = Type::kText;
    std::string lead;  ///< see LineSpeller
  };

  std::vector<Column> columns;
  std::optional<char> separator;  ///< for lines of text; without it, columns in Arrow's layout
  std::vector<std::string> tags;
  RowRules rules{};
  std::vector<FilterStep> filter{};  ///< which rows are kept; without steps, all
  bool traces = false;               ///< whether something needs a GameTrace
  bool chess960 = false;
  bool per_ply = false;
  bool annotations = false;
  bool winnability = false;
  std::optional<plain::SuiteDepth> suite;  ///< perft in place of labels
  bool itemised = false;                   ///< tell the stretches and their rows, even without gaps
};

/// The text from one likely start of a record to the next: a plain record, or else declined.
struct Stretch {
  std::uint32_t offset;
  std::uint32_t line;       ///< the lines before it
  std::uint32_t first_row;  ///< one that is declined has a single row, as a placeholder
  std::uint32_t declined;
};

struct Scanned {
  std::uint32_t stretch_count = 0;
  std::uint32_t line_count = 0;
  std::uint32_t row_count = 0;
  std::uint32_t wrong_counts = 0;  ///< declined records that state other counts than were found

  /// With one more for the end. Empty if none is declined, unless the plan is `itemised`.
  std::span<const Stretch> stretches;
};

/// A run of stretches whose rows the host makes. It may take in plain ones too.
struct Gap {
  std::uint32_t first;
  std::uint32_t end;
  std::uint32_t records_to_end;  ///< of the whole text, plain or not
  std::uint64_t bytes = 0;       ///< to be left free among the lines
};

/// Where a text stands in its source.
struct Placing {
  std::uint64_t first_index = 1;
  std::uint64_t first_line = 1;
  std::vector<Gap> gaps;
};

/// Sums over the records outside the gaps. Labels count only for those that have kept a row.
struct StreamTally {
  using Sum = unsigned long long;

  std::array<Sum, kOutcomeCount> outcomes{};
  std::array<Sum, kVerdictWordCount> verdicts{};
  Sum dropped_rows = 0;
  Sum plies = 0;
  Sum cases = 0;
  Sum matches = 0;
  Sum nodes = 0;
  Sum tags_seen = 0;  ///< a bit for each of the first 64 that some record has
};

struct Spelt {
  StreamTally tally;
  std::span<char> lines;
  std::span<const std::uint64_t> row_offsets;  ///< in `lines`, and their end; only with stretches
  std::vector<ColumnView> columns;             ///< the rows within gaps mean nothing
  std::span<const std::uint8_t> kept;          ///< for each row of those, if there is a filter
};

/// One text on its way through a device. The calls come in this order, from any one thread at a
/// time. Those that start work return at once, so one thread can keep many chunks under way; those
/// that wait, sleep. Views last as long as the chunk.
class StreamChunk {
 public:
  virtual ~StreamChunk() = default;

  /// To be filled with whole lines, the last of which ends in "\n". 32 bytes after it may be read.
  virtual std::span<char> text() = 0;

  virtual void start_scanning(std::size_t size) = 0;

  /// Waits. Each "\r" of the text that ends a line by itself is now a "\n".
  virtual Scanned scanned() = 0;

  virtual void start_measuring(const Placing& placing) = 0;

  /// Waits for the measures first.
  virtual void start_spelling() = 0;

  /// Waits.
  virtual Spelt spelt() = 0;
};

/// What a chunk is about. All must outlive it.
struct StreamOrder {
  const StreamPlan& plan;
  const Syntax& syntax;
  std::string_view source;  ///< printable UTF-8, of at most kLongestText bytes
  std::size_t size;         ///< of the text, at most

  // For a text of cells, in which each row is a stretch: see core/plain/cells.hpp.
  std::span<const std::uint32_t> cell_starts{};  ///< with one more
  std::span<const std::uint32_t> row_lines{};    ///< the lines before each row, and all lines
};

/// Any number of threads may use one at once. It must outlive its chunks.
class StreamEngine {
 public:
  struct Capacity {
    std::size_t chunks;  ///< so many under way keep it busy
    std::size_t bytes;   ///< of text, in all open chunks together
  };

  virtual ~StreamEngine() = default;

  virtual Capacity capacity(const StreamPlan& plan) const = 0;
  virtual std::unique_ptr<StreamChunk> open(const StreamOrder& order) = 0;
};

}  // namespace gridmate
