#pragma once

// Bytes up, rows down: a device finds the records in a text, scans those that are plain, labels or
// counts them, and spells their rows. It leaves gaps for the rest, which the host fills. The
// positions stay on the device: a step that needs the host sends down only what that step needs.

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/mates/findings.hpp"
#include "core/plain/cells.hpp"
#include "core/plain/suite.hpp"
#include "core/rows/column.hpp"
#include "core/rows/match.hpp"
#include "core/rows/row_key.hpp"
#include "core/winnability/verdict.hpp"

namespace gridmate {

/// How the records of one source are written.
struct Syntax {
  plain::Kind kind = plain::Kind::kEpd;
  char delimiter = ',';  ///< the rest is for tables
  std::uint32_t fen_column = 0;
  std::vector<std::uint32_t> tag_columns;
};

/// When a column's values are known. A test runs as soon as all of its columns are, so that the
/// later steps are spared the rows that it drops.
enum class Stage : std::uint8_t { kRead, kLabelled, kProved, kSearched, kCounted };

/// No test can wait for the counts.
inline constexpr std::size_t kTestedStages = static_cast<std::size_t>(Stage::kCounted);

/// How far a job looks into who can still mate.
enum class WinnabilityMode : std::uint8_t { kOff, kQuick, kFull };

/// What a job wants of every text. What it points to must outlive it.
struct StreamPlan {
  struct Column {
    Subject subject;
    Type type = Type::kText;
    std::size_t widest = kLongestWord;  ///< in characters
    std::string key;                    ///< see LineSpeller
  };

  std::vector<Column> columns;
  std::optional<char> separator;  ///< for lines of text; without it, columns in Arrow's layout
  std::vector<std::string> tags;
  RowRules rules{};
  std::array<FilterSteps, kTestedStages> tests{};  ///< those of each Stage, as one
  PlyTests reaches{};
  std::uint32_t test_room = 0;  ///< the bytes that any of those needs
  bool game_keys = false;
  std::array<bool, 2> main_lines{};  ///< by Notation
  bool chess960 = false;
  bool per_ply = false;
  bool annotations = false;
  bool proves = false;         ///< whether something needs the quick proofs: an outcome does
  bool dates_endings = false;  ///< whether it matters since when a game has been dead
  WinnabilityMode winnability = WinnabilityMode::kOff;
  int mate_moves = 0;
  bool tablebase = false;
  bool unique_games = false;
  bool unique = false;
  bool stays_on_host = false;    ///< its rows are made of what only the host has
  bool holds_rows_back = false;  ///< until their counts are known, so they must come as columns
  std::optional<plain::SuiteDepth> suite;  ///< perft in place of labels
  bool itemised = false;                   ///< tell the stretches and their rows, even without gaps

  /// For PGN, which the host makes of its own text: so many of the tags are shown. There are no
  /// columns then, and a device only tells which records have kept a row.
  std::optional<std::size_t> pgn_tags{};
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
};

/// Where a text stands in its source.
struct Placing {
  std::uint64_t first_index = 1;
  std::uint64_t first_line = 1;
  std::vector<Gap> gaps;
};

/// The searches that only the host can make, and how it follows those of a device.
struct HostSearches {
  /// For the positions that the quick proofs leave open.
  std::function<std::vector<winnability::Decision>(std::span<const Position>)> decide{};

  /// For those that may_be_in_tablebase().
  std::function<std::vector<Wdl>(std::span<const Position>)> probe{};

  /// Hears each further share of the search for mates. It may throw to stop that.
  std::function<void(double)> on_mates{};
};

/// Sums over the records outside the gaps. Labels count only for those that have kept a row.
struct StreamTally {
  using Sum = unsigned long long;

  std::array<Sum, kOutcomeCount> outcomes{};
  std::array<Sum, kVerdictWordCount> verdicts{};
  Sum plies = 0;
  Sum cases = 0;
  Sum matches = 0;
  Sum nodes = 0;
  Sum tags_seen = 0;  ///< a bit for each of the first 64 that some record has

  /// The rows for which a Syzygy table is missing, and the first of them.
  Sum without_table = 0;
  Sum line_without_table = 0;
  Position first_without_table{};
};

/// The rows that are kept, and no others.
struct Spelt {
  StreamTally tally;
  std::uint32_t row_count = 0;
  std::span<char> lines;
  std::vector<ColumnView> columns;

  /// With Scanned::stretches: where the rows of each start, as a byte of `lines` or else as a row.
  std::span<const std::uint64_t> starts;
};

/// One text on its way through a device. The calls come in this order, from any one thread at a
/// time. Those that start work return at once, so one thread can keep many chunks under way; those
/// that wait, sleep. Views last as long as the chunk, and so must `firsts` and `holes`.
class StreamChunk {
 public:
  virtual ~StreamChunk() = default;

  /// Waits. Each "\r" of the text that ends a line by itself is now a "\n".
  virtual Scanned scanned() = 0;

  virtual void start_labelling(const Placing& placing) = 0;

  /// Waits only if the plan needs the host or a search for mates.
  virtual void select(const HostSearches& host) = 0;

  /// These two come before select() for `unique_games`, and after it for `unique`. The first waits,
  /// and gives a key for each record, or for each row that is left.
  virtual std::span<const RowKey> keys(KeyKind kind) = 0;
  virtual void keep(KeyKind kind, const Firsts& firsts) = 0;

  /// `holes` are the bytes to be left free among the lines, up to the end of each gap.
  virtual void start_measuring(std::span<const std::uint64_t> holes) = 0;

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

  /// Whole lines, in StreamEngine::host_memory(). The last ends in "\n".
  std::span<char> text;

  // For a text of cells, in which each row is a stretch: see core/plain/cells.hpp.
  std::span<const std::uint32_t> cell_starts{};  ///< with one more
  std::span<const std::uint32_t> row_lines{};    ///< the lines before each row, and all lines
};

/// Any number of threads may use one at once. It must outlive its chunks.
class StreamEngine {
 public:
  struct Capacity {
    std::size_t chunks;       ///< so many under way keep it busy
    std::size_t chunk_bytes;  ///< and so much text in each
    std::size_t bytes;        ///< of text that it has room for, in all open chunks together
    std::size_t host_growth;  ///< a chunk holds at most so many times its text on the host
  };

  virtual ~StreamEngine() = default;

  virtual Capacity capacity(const StreamPlan& plan, bool of_games) const = 0;

  /// Memory that a device can read while the host goes on.
  virtual std::shared_ptr<char[]> host_memory(std::size_t bytes) = 0;

  /// Starts to scan.
  virtual std::unique_ptr<StreamChunk> open(const StreamOrder& order) = 0;
};

}  // namespace gridmate
