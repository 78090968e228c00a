// Parquet and Arrow IPC. The step that runs in order only deals the rows out to groups and writes
// finished bytes; each column of each group is encoded by whichever thread is idle. Groups are cut
// by their rows alone, so the file does not depend on the tables that those came in.

#include <deque>

#include "host/formats/arrow/file.hpp"
#include "host/formats/idle_tasks.hpp"
#include "host/formats/output/arrow/encoder.hpp"
#include "host/formats/output/writers.hpp"
#include "host/system/limits.hpp"

namespace gridmate::formats {
namespace {

// A group is large enough to compress well, and small enough for every thread to have one.
constexpr std::size_t kMostGroupRows = 1 << 20;
constexpr std::size_t kMostGroupBytes = 32 << 20;
constexpr std::size_t kLeastGroupBytes = 1 << 20;
constexpr std::size_t kLeastGroupsInMemory = 8;
constexpr std::size_t kCopiesOfAGroup = 2;  ///< while it is encoded

constexpr std::size_t kRowsEncodedAtOnce = 4096;  ///< they stay in a core's cache
constexpr std::size_t kSmallColumnBytes = 1024;   ///< with less, a column is mostly overhead

std::unique_ptr<GroupEncoder> load_encoder(ArrowFileKind kind, const Schema& schema,
                                           const GroupEncoder::Sink& sink) {
  void* entry = arrow_module_entry("gridmate_new_group_encoder");
  return std::unique_ptr<GroupEncoder>(
      reinterpret_cast<decltype(&gridmate_new_group_encoder)>(entry)(kind, schema, sink));
}

struct RowRange {
  std::shared_ptr<Table> table;
  std::size_t first = 0;
  std::size_t end = 0;

  std::size_t bytes() const {
    std::size_t sum = 0;
    for (const Column& column : table->columns()) {
      sum += sizeof(std::uint64_t) * (end - first);
      if (column.holds_characters()) sum += column.offsets()[end] - column.offsets()[first];
    }
    return sum;
  }
};

/// Gives one column of a group, in steps that are the same however the group was put together.
class ColumnCursor {
 public:
  ColumnCursor(std::span<const RowRange> ranges, std::size_t column)
      : ranges_(ranges), column_(column) {}

  std::optional<Column> operator()() {
    if (ranges_.empty()) return std::nullopt;
    Column values((*ranges_[0].table)[column_].type());
    while (!ranges_.empty() && values.size() < kRowsEncodedAtOnce) {
      const RowRange& range = ranges_[0];
      const std::size_t first = range.first + taken_;
      const std::size_t end = std::min(range.end, first + kRowsEncodedAtOnce - values.size());
      values.append_rows((*range.table)[column_].view(), first, end);
      taken_ = end == range.end ? 0 : end - range.first;
      if (end == range.end) ranges_ = ranges_.subspan(1);
    }
    return values;
  }

 private:
  std::span<const RowRange> ranges_;
  std::size_t column_;
  std::size_t taken_ = 0;  ///< of the first range
};

class GroupWriter final : public TableWriter {
 public:
  GroupWriter(const OutputOptions& options, ArrowFileKind kind, const Schema& schema)
      : schema_(schema),
        most_bytes_(
            std::clamp(options.memory / kLeastGroupsInMemory, kLeastGroupBytes, kMostGroupBytes)),
        most_groups_(std::max<std::size_t>(options.memory / most_bytes_ / kCopiesOfAGroup, 1)),
        encoder_(
            load_encoder(kind, schema, [this](std::string_view bytes) { file_.write(bytes); })),
        file_(options.path, options.syncs) {
    if (file_.is_terminal())
      throw Error("Parquet and Arrow IPC are not for a terminal: name a file with -o");
  }

  /// The rows in a partial file can be read only if it has a footer.
  ~GroupWriter() override {
    try {
      if (needs_footer_) write_the_rest();
    } catch (const std::exception&) {
      return;  // the failure that cut the job short is the one to report
    }
  }

  EncodedRows encode(const Table& table) const override { return {.table = table}; }

  void write(EncodedRows rows) override {
    const std::size_t count = rows.table.row_count();
    if (count == 0) return;
    needs_footer_ = false;  // it would describe bytes that a failed write has lost
    for (RowRange range{std::make_shared<Table>(std::move(rows.table))}; range.end < count;) {
      range.first = std::exchange(range.end, count);
      range.end = end_within_group(range);
      add(range);
      if (open_.bytes >= most_bytes_ || open_.rows == kMostGroupRows) close_group();
      write_groups(std::min(most_groups_ - 1, system::thread_count()));
    }
    needs_footer_ = true;
  }

  void finish() override {
    write_the_rest();
    file_.finish();
  }

 private:
  struct OpenGroup {
    std::vector<RowRange> ranges;
    std::shared_ptr<Table> scraps;  ///< has the rows of small ranges
    std::size_t rows = 0;
    std::size_t bytes = 0;
  };

  using ClosedGroup = std::vector<std::future<GroupEncoder::Encoded>>;

  /// After the row that fills the open group, or else the range's own.
  std::size_t end_within_group(const RowRange& range) const {
    const std::size_t last = std::min(range.end, range.first + kMostGroupRows - open_.rows);
    std::size_t low = open_.bytes + range.bytes() < most_bytes_ ? last : range.first + 1;
    for (std::size_t high = last; low < high;) {
      const std::size_t middle = (low + high) / 2;
      if (open_.bytes + RowRange{range.table, range.first, middle}.bytes() < most_bytes_) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  void add(RowRange range) {
    const std::size_t bytes = range.bytes();
    open_.bytes += bytes;
    open_.rows += range.end - range.first;
    if (bytes < kSmallColumnBytes * schema_.size()) {
      if (!open_.scraps) open_.scraps = std::make_shared<Table>(schema_);
      const std::size_t first = open_.scraps->row_count();
      open_.scraps->append_rows(range.table->views(), range.first, range.end);
      range = {open_.scraps, first, open_.scraps->row_count()};
    }
    if (!open_.ranges.empty() && open_.ranges.back().table == range.table) {
      open_.ranges.back().end = range.end;
    } else {
      open_.ranges.push_back(std::move(range));
    }
  }

  void close_group() {
    const auto group = std::make_shared<OpenGroup>(std::exchange(open_, {}));
    ClosedGroup& columns = closed_.emplace_back();
    for (std::size_t column = 0; column < schema_.size(); ++column) {
      columns.push_back(idle_tasks_.add([this, rows = group, column] {
        return encoder_->encode(column, ColumnCursor(rows->ranges, column));
      }));
    }
  }

  /// Writes those that are ready, and waits for more while over `most_left` are not.
  void write_groups(std::size_t most_left) {
    while (closed_.size() > most_left ||
           (!closed_.empty() &&
            std::ranges::all_of(closed_.front(), IdleTasks::is_done<GroupEncoder::Encoded>))) {
      std::vector<GroupEncoder::Encoded> columns;
      for (auto& column : closed_.front()) columns.push_back(idle_tasks_.take(column));
      closed_.pop_front();
      encoder_->write_group(columns);
    }
  }

  void write_the_rest() {
    needs_footer_ = false;
    if (open_.rows > 0) close_group();
    write_groups(0);
    encoder_->close();
  }

  Schema schema_;
  std::size_t most_bytes_;   ///< of a group
  std::size_t most_groups_;  ///< in memory, with the open one
  std::unique_ptr<GroupEncoder> encoder_;
  system::OutputFile file_;
  bool needs_footer_ = false;
  OpenGroup open_;
  std::deque<ClosedGroup> closed_;
  IdleTasks idle_tasks_{"encode"};
};

}  // namespace

std::string empty_parquet(const Schema& schema) {
  std::string file;
  load_encoder(ArrowFileKind::kParquet, schema, [&](std::string_view bytes) {
    file += bytes;
  })->close();
  return file;
}

std::unique_ptr<TableWriter> make_group_writer(const OutputOptions& options, Format format,
                                               const Schema& schema) {
  const ArrowFileKind kind = format == Format::kParquet ? ArrowFileKind::kParquet
                             : format == Format::kArrow ? ArrowFileKind::kIpcFile
                                                        : ArrowFileKind::kIpcStream;
  return std::make_unique<GroupWriter>(options, kind, schema);
}

}  // namespace gridmate::formats
